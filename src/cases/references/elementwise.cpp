#include "cases/references/elementwise.h"

#include <algorithm>
#include <ranges>

#include "cases/references/activations.h"

namespace wgk::cases {
namespace {

Reference binary_reference(const Operands& operands, ScalarFunction operation) {
  const HostTensor* a = &operands.input("a");
  const HostTensor* b = &operands.input("b");
  const Shape shape = broadcast_shape(a->shape, b->shape);
  return one_flop_each("c", element_count(shape), [=](int64_t index) -> Expected {
    const double value =
        operation(broadcast_at(*a, shape, index), broadcast_at(*b, shape, index), 0);
    return {value, std::abs(value)};
  });
}

}  // namespace

Reference one_flop_each(const std::string& output, uint64_t size, ExpectedAt element) {
  return {{{output, std::move(element)}}, static_cast<double>(size)};
}

Shape broadcast_shape(const Shape& a, const Shape& b) {
  const auto [shorter, longer] =
      std::minmax(a, b, [](auto& x, auto& y) { return x.size() < y.size(); });
  Shape shape = longer;
  std::ranges::transform(std::views::reverse(shorter), std::views::reverse(longer), shape.rbegin(),
                         [](int64_t x, int64_t y) { return x == 1 ? y : x; });
  return shape;
}

double broadcast_at(const HostTensor& operand, const Shape& shape, int64_t index) {
  int64_t place = 0;
  int64_t stride = 1;
  auto whole = shape.rbegin();
  for (auto size = operand.shape.rbegin(); size != operand.shape.rend(); ++size, ++whole) {
    if (*size != 1) place += index % *whole * stride;
    index /= *whole;
    stride *= *size;
  }
  return at(operand, place);
}

Reference unary_reference(const Operands& operands, std::string_view function, const Unary& op) {
  const HostTensor* x = &operands.input(op.input);
  const auto activate =
      activation_reference(function, operands.attributes.number_or("alpha", op.alpha),
                           operands.attributes.number_or("beta", op.beta));
  return one_flop_each(op.output, x->size(),
                       [=](int64_t index) { return activate({at(*x, index), 0}); });
}

OpReference unary_op(const std::string& name, ScalarFunction function, const Unary& op) {
  return {[=](const Operands& operands) { return unary_reference(operands, name, op); },
          {{name, function}}};
}

OpReference binary_op(const std::string& name, ScalarFunction function) {
  return {[=](const Operands& operands) { return binary_reference(operands, function); },
          {{name, function}}};
}

}  // namespace wgk::cases
