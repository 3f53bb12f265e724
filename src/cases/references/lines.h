// What the references of the ops that reduce along axes share. A line is the elements of a tensor
// that reduce to one result.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "cases/reference.h"

namespace wgk::cases::lines {

using Line = std::span<const double>;

/// How a tensor falls into lines.
class Layout {
 public:
  /// Lines over the axes for which `reduced` is true.
  Layout(Shape shape, std::vector<bool> reduced);
  /// Lines over the axes from `first` to `last`, which may count from the end.
  static Layout over(const Shape& shape, int64_t first, int64_t last);

  int64_t line_of(int64_t index) const { return position(index, false); }
  int64_t place_of(int64_t index) const { return position(index, true); }
  /// `element` gives the value at an index of the tensor.
  std::vector<double> gather(int64_t line, const std::function<double(int64_t)>& element) const;

 private:
  int64_t position(int64_t index, bool reduced) const;

  Shape shape_;
  std::vector<bool> reduced_;
};

/// `function`, worked out once for each line: many outputs depend on one.
template <class Function>
auto once_for_each_line(const Function& function) {
  using Result = decltype(function(int64_t{}));
  return [function, known = std::make_shared<std::unordered_map<int64_t, Result>>()](
             int64_t line) -> const Result& {
    const auto found = known->find(line);
    return found != known->end() ? found->second
                                 : known->emplace(line, function(line)).first->second;
  };
}

inline auto elements_of(const HostTensor& tensor) {
  return [&tensor](int64_t index) { return at(tensor, index); };
}

/// The sum of `term` over a line.
Expected sum_of(Line line, const std::function<double(double)>& term = std::identity());
/// The place of the first greatest value, or NaN, after multiplying by `sign`.
size_t best_place(Line line, double sign, bool last = false);

/// A Reduce op, given what it makes of a line of x's dtype.
OpReference reduce_op(const std::function<Expected(Line, DType)>& reduce);
/// With a `sign` of 1, ReduceMax and ArgMax. With -1, ReduceMin and ArgMin.
OpReference extreme_op(double sign);
OpReference arg_op(double sign);
OpReference softmax_op(bool logarithm);

/// The ports of a norm by the variance or the mean square.
struct Standardization {
  std::string input = "x";
  std::string scale = "scale";
  std::string bias = "b";
  std::string output = "y";
  std::string mean = "mean";
  std::string inverse = "invStdDev";
  bool centers = true;
};

OpReference layer_norm_op(const Standardization& op);
OpReference group_norm_op(const Standardization& op);
OpReference skip_norm_op(bool centers);

}  // namespace wgk::cases::lines
