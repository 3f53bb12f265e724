// What the references of the element-wise ops share.
#pragma once

#include <cmath>
#include <string>

#include "cases/reference.h"

namespace wgk::cases {

/// The defaults of a unary op's attributes, and the names of its tensors.
struct Unary {
  double alpha = 0;
  double beta = 0;
  std::string input = "x";
  std::string output = "y";
};

/// y = function(x, alpha, beta).
OpReference unary_op(const std::string& name, ScalarFunction function, const Unary& op = {});
/// c = function(a, b), with broadcasting.
OpReference binary_op(const std::string& name, ScalarFunction function);

/// For a unary op whose attributes choose its function.
Reference unary_reference(const Operands& operands, std::string_view function,
                          const Unary& op = {});
Reference one_flop_each(const std::string& output, uint64_t size, ExpectedAt element);

Shape broadcast_shape(const Shape& a, const Shape& b);
/// The element of `operand` that broadcasting puts at `index` of `shape`.
double broadcast_at(const HostTensor& operand, const Shape& shape, int64_t index);

inline double logistic(double v) { return 1 / (1 + std::exp(-v)); }

}  // namespace wgk::cases
