// Property tests of the bundled kernels: a seeded random case, every eligible variant, two devices.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <ostream>
#include <string>

#include "base/json.h"
#include "wgk/dtype.h"

namespace wgk::test {

/// Draws the parts of one case.
class Draw {
 public:
  explicit Draw(uint64_t seed) : counter_(seed << 20) {}

  int64_t between(int64_t least, int64_t most);
  bool one_in(int64_t chances) { return between(1, chances) == 1; }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

  /// A tensor of normal values.
  Json tensor(DType dtype, const Shape& shape, double scale = 1);

 private:
  uint64_t counter_;
};

Json output_of(DType dtype, const Shape& shape);
Json listed(DType dtype, const Shape& shape, const std::vector<int64_t>& values);

/// Gives a case without its name.
using MakeCase = std::function<Json(Draw&, DType)>;

/// A failure prints the case, ready for `wgk test --cases`. $WGK_TEST_SCALE multiplies `count`.
void check_random_cases(const std::string& op, int count, const MakeCase& make);

/// An op for the tests of RandomOps, which run its cases as they are, with special values in their
/// inputs, and as if their sizes varied.
struct RandomOp {
  std::string id;
  int count = 0;
  MakeCase make;
  /// Whether the largest numbers are special values too: no sum of the op may then overflow.
  bool takes_extremes = false;
  /// An input that gets no special values, since it is open which outputs they would reach.
  std::string ordinary_input;

  friend std::ostream& operator<<(std::ostream& out, const RandomOp& op) { return out << op.id; }
};

class RandomOps : public testing::TestWithParam<RandomOp> {};

inline std::string random_op_name(const testing::TestParamInfo<RandomOp>& info) {
  return info.param.id.substr(info.param.id.rfind('.') + 1);
}

}  // namespace wgk::test
