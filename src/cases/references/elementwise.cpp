#include "cases/references/elementwise.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "base/dtypes.h"
#include "base/fail.h"
#include "cases/references/activations.h"

namespace wgk::cases {
namespace {

/// Where broadcasting finds the element of `operand` for `index` of `shape`.
int64_t broadcast_source(const HostTensor& operand, const Shape& shape, int64_t index) {
  int64_t place = 0;
  int64_t stride = 1;
  auto whole = shape.rbegin();
  for (auto size = operand.shape.rbegin(); size != operand.shape.rend(); ++size, ++whole) {
    if (*size != 1) place += index % *whole * stride;
    index /= *whole;
    stride *= *size;
  }
  return place;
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
  return at(operand, broadcast_source(operand, shape, index));
}

Expected wrapped_to(DType dtype, int64_t value) {
  if (dtype == DType::Bool) return {value != 0 ? 1.0 : 0.0};
  return with_host_type(
      dtype, [&]<class T>(T) { return Expected{static_cast<double>(static_cast<T>(value))}; });
}

int64_t truncated(double value) {
  if (value >= 0x1p63) return std::numeric_limits<int64_t>::max();
  return std::isnan(value) ? 0 : static_cast<int64_t>(std::max(value, -0x1p63));
}

Reference map_reference(const Operands& operands, const std::vector<std::string>& inputs,
                        const std::string& output,
                        const std::function<Expected(std::span<const InputElement>)>& formula) {
  std::vector<const HostTensor*> given;
  Shape shape = operands.input(inputs.at(0)).shape;
  for (const std::string& name : inputs) {
    if (const HostTensor* tensor = operands.optional(name)) {
      given.push_back(tensor);
      shape = broadcast_shape(shape, tensor->shape);
    }
  }
  return one_flop_each(output, element_count(shape), [=](int64_t index) {
    std::vector<InputElement> elements;
    elements.reserve(given.size());
    for (const HostTensor* tensor : given) {
      const int64_t place = broadcast_source(*tensor, shape, index);
      elements.push_back({at(*tensor, place), is_float(tensor->dtype)
                                                  ? 0
                                                  : tensor->integer(static_cast<uint64_t>(place))});
    }
    return formula(elements);
  });
}

Reference unary_reference(const Operands& operands, std::string_view function, const Unary& op) {
  const HostTensor* x = &operands.input(op.input);
  if (!is_float(x->dtype)) {
    return binary_reference(operands, nullptr, {op.integer, {op.input, op.input}, op.output});
  }
  const auto activate =
      activation_reference(function, operands.attributes.number_or(op.attributes[0], op.alpha),
                           operands.attributes.number_or(op.attributes[1], op.beta));
  return one_flop_each(op.output, x->size(),
                       [=](int64_t index) { return activate({at(*x, index), 0}); });
}

Reference binary_reference(const Operands& operands, ScalarFunction function, const Binary& op) {
  const DType dtype = operands.input(op.inputs.at(0)).dtype;
  if (is_float(dtype) ? function == nullptr : op.integer == nullptr) {
    fail<RequestError>("the reference takes no {}", to_string(dtype));
  }
  return map_reference(operands, op.inputs, op.output, [=](auto elements) {
    Expected real{elements[0].real};
    int64_t integer = elements[0].integer;
    for (const InputElement& next : elements.subspan(1)) {
      if (is_float(dtype)) {
        real.value = function(real.value, next.real, 0);
        real.magnitude += std::abs(real.value);
      } else {
        integer = op.integer(integer, next.integer);
      }
    }
    return is_float(dtype) ? real : wrapped_to(dtype, integer);
  });
}

Reference biased_reference(const Operands& operands, std::string_view function,
                           const std::vector<std::string>& inputs, const std::string& output) {
  return map_reference(
      operands, inputs, output, [activate = activation_reference(function, 0, 0)](auto x) {
        return activate(
            {x.size() > 1 ? rounded_to(DType::Float32, x[0].real + x[1].real) : x[0].real});
      });
}

Binary variadic_ports(IntegerFunction integer) {
  return {integer, {"a", "b", "c", "d", "e", "f", "g"}, "y"};
}

OpReference unary_op(const std::string& name, ScalarFunction function, const Unary& op) {
  return {[=](const Operands& operands) { return unary_reference(operands, name, op); },
          {{name, function}}};
}

OpReference binary_op(const std::string& name, ScalarFunction function, const Binary& op) {
  return {[=](const Operands& operands) { return binary_reference(operands, function, op); },
          {{name, function}}};
}

OpReference integer_op(const Binary& op) {
  return {[=](const Operands& operands) { return binary_reference(operands, nullptr, op); }};
}

OpReference comparison_op(bool (*holds)(std::partial_ordering)) {
  return {[=](const Operands& operands) {
    const bool real = is_float(operands.input("a").dtype);
    return map_reference(operands, {"a", "b"}, "c", [=](auto x) {
      const bool result =
          real ? holds(x[0].real <=> x[1].real) : holds(x[0].integer <=> x[1].integer);
      return Expected{result ? 1.0 : 0.0};
    });
  }};
}

}  // namespace wgk::cases
