// What the references of the element-wise ops share.
#pragma once

#include <array>
#include <cmath>
#include <compare>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cases/reference.h"

namespace wgk::cases {

/// What an op does to integers of any dtype, whose result is then wrapped. A unary one gets x
/// twice.
using IntegerFunction = int64_t (*)(int64_t, int64_t);

/// The IntegerFunction of an operator that may overflow, such as std::plus<>.
template <class Operator>
int64_t wrapping(int64_t a, int64_t b) {
  return static_cast<int64_t>(Operator()(static_cast<uint64_t>(a), static_cast<uint64_t>(b)));
}

/// `value` as a tensor of an integer dtype keeps it.
Expected wrapped_to(DType dtype, int64_t value);

/// Toward 0, and within the limits of int64. NaN gives 0.
int64_t truncated(double value);

/// The defaults of a unary op's attributes, and the names of those and of its tensors.
struct Unary {
  double alpha = 0;
  double beta = 0;
  std::string input = "x";
  std::string output = "y";
  std::array<std::string, 2> attributes = {"alpha", "beta"};
  IntegerFunction integer = nullptr;
};

/// An op's tensors, and what it does to integers. Optional inputs may be absent from a call.
struct Binary {
  IntegerFunction integer = nullptr;
  std::vector<std::string> inputs = {"a", "b"};
  std::string output = "c";
};

/// The tensors of kernels/common/variadic.json.
Binary variadic_ports(IntegerFunction integer = nullptr);

/// y = function(x, alpha, beta).
OpReference unary_op(const std::string& name, ScalarFunction function, const Unary& op = {});
/// c = function(a, b), with broadcasting. Further inputs are folded in, one after another.
OpReference binary_op(const std::string& name, ScalarFunction function, const Binary& op = {});
/// An op of integers or bools alone.
OpReference integer_op(const Binary& op);
/// c = holds(a <=> b).
OpReference comparison_op(bool (*holds)(std::partial_ordering));

/// For ops whose attributes choose their function.
Reference unary_reference(const Operands& operands, std::string_view function,
                          const Unary& op = {});
Reference binary_reference(const Operands& operands, ScalarFunction function, const Binary& op);

/// The unary function of an input plus a bias, which may be absent.
Reference biased_reference(const Operands& operands, std::string_view function,
                           const std::vector<std::string>& inputs, const std::string& output);

/// One input's element. `integer` is exact where `real` is not, and is 0 for a float.
struct InputElement {
  double real = 0;
  int64_t integer = 0;
};

/// Any element-wise op. `formula` gets the elements of those of `inputs` that the call has.
Reference map_reference(const Operands& operands, const std::vector<std::string>& inputs,
                        const std::string& output,
                        const std::function<Expected(std::span<const InputElement>)>& formula);
Reference one_flop_each(const std::string& output, uint64_t size, ExpectedAt element);

Shape broadcast_shape(const Shape& a, const Shape& b);
/// The element of `operand` that broadcasting puts at `index` of `shape`.
double broadcast_at(const HostTensor& operand, const Shape& shape, int64_t index);

inline double logistic(double v) { return 1 / (1 + std::exp(-v)); }

}  // namespace wgk::cases
