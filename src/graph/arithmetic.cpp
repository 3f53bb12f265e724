#include "graph/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/dtypes.h"
#include "base/fail.h"
#include "base/text.h"
#include "graph/views.h"

namespace wgk::graph {
namespace {

/// A result whose element i is `element_at(i)`, if the inputs have elements to give.
template <class ElementAt>
Facts tabulated(const Application& node, DType dtype, Shape shape, const ElementAt& element_at) {
  check_shape(shape);
  Facts result{dtype, std::move(shape)};
  for (size_t i = 0; i < node.count() && !reads_only_shape(node.node().op); ++i) {
    if (node.node().inputs[i] != kAbsent && !node.input(i).elements) return result;
  }
  if (!is_fixed(result.shape)) return result;
  if (element_count(result.shape) > kMostHostElements) {
    fail<RequestError>("the host would work out a tensor of the shape {}; its limit is {} elements",
                       shape_text(result.shape), kMostHostElements);
  }
  Elements elements(element_count(result.shape));
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i] = converted(element_at(static_cast<int64_t>(i)), dtype);
  }
  result.elements = std::make_shared<const Elements>(std::move(elements));
  return result;
}

/// The element of `operand` that broadcasting puts at `index` of `shape`.
const Element& broadcast_at(const Facts& operand, const Shape& shape, int64_t index) {
  int64_t place = 0;
  int64_t stride = 1;
  auto whole = shape.rbegin();
  for (auto size = operand.shape.rbegin(); size != operand.shape.rend(); ++size, ++whole) {
    if (*size != 1) place += index % *whole * stride;
    index /= *whole;
    stride *= *size;
  }
  return operand.elements->at(place);
}

Shape broadcast_inputs(const Application& node) {
  Shape shape = node.input(0).shape;
  for (size_t i = 1; i < node.count(); ++i) shape = broadcast(shape, node.input(i).shape);
  return shape;
}

// Scalar functions of two operands. One of a single operand ignores the second.

struct Function {
  double (*of_reals)(double, double);
  int64_t (*of_integers)(int64_t, int64_t) = nullptr;  ///< Unset where reals are exact enough.
  size_t operands = 2;                                 ///< 0 for any number.
  bool gives_bool = false;
};

/// Integers wrap.
template <class Operation>
constexpr Function ring() {
  return {[](double a, double b) { return Operation()(a, b); },
          [](int64_t a, int64_t b) {
            return static_cast<int64_t>(
                Operation()(static_cast<uint64_t>(a), static_cast<uint64_t>(b)));
          }};
}

template <class Operation>
constexpr Function predicate() {
  return {[](double a, double b) -> double { return Operation()(a, b); },
          [](int64_t a, int64_t b) -> int64_t { return Operation()(a, b); }, 2, true};
}

int64_t negated(int64_t a) { return static_cast<int64_t>(0 - static_cast<uint64_t>(a)); }

int64_t quotient(int64_t a, int64_t b) {
  if (b == 0) throw RequestError("it divides by zero");
  return b == -1 ? negated(a) : a / b;
}

int64_t remainder_of(int64_t a, int64_t b) { return b == -1 ? 0 : a - quotient(a, b) * b; }

/// With the sign of the divisor.
int64_t modulus(int64_t a, int64_t b) {
  const int64_t rest = remainder_of(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

int64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0) return std::abs(real_of(base)) == 1 ? power(base, exponent & 1) : 0;
  uint64_t result = 1;
  for (auto square = static_cast<uint64_t>(base); exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 == 1) result *= square;
  }
  return static_cast<int64_t>(result);
}

const Function* find_function(std::string_view name) {
  using I = int64_t;
  static const std::map<std::string_view, Function> functions{
      {"Add", ring<std::plus<>>()},
      {"Sub", ring<std::minus<>>()},
      {"Mul", ring<std::multiplies<>>()},
      {"Div", {[](double a, double b) { return a / b; }, quotient}},
      {"Mod", {[](double a, double b) { return std::fmod(a, b); }, modulus}},
      {"Pow", {[](double a, double b) { return std::pow(a, b); }, power}},
      {"Min",
       {[](double a, double b) { return std::isnan(b) ? b : std::min(a, b); },
        [](I a, I b) { return std::min(a, b); }, 0}},
      {"Max",
       {[](double a, double b) { return std::isnan(b) ? b : std::max(a, b); },
        [](I a, I b) { return std::max(a, b); }, 0}},
      {"Neg", {[](double a, double) { return -a; }, [](I a, I) { return negated(a); }, 1}},
      {"Abs",
       {[](double a, double) { return std::abs(a); }, [](I a, I) { return a < 0 ? negated(a) : a; },
        1}},
      {"Floor", {[](double a, double) { return std::floor(a); }, nullptr, 1}},
      {"Ceil", {[](double a, double) { return std::ceil(a); }, nullptr, 1}},
      {"Sqrt", {[](double a, double) { return std::sqrt(a); }, nullptr, 1}},
      {"Reciprocal", {[](double a, double) { return 1 / a; }, nullptr, 1}},
      {"Equal", predicate<std::equal_to<>>()},
      {"Less", predicate<std::less<>>()},
      {"LessOrEqual", predicate<std::less_equal<>>()},
      {"Greater", predicate<std::greater<>>()},
      {"GreaterOrEqual", predicate<std::greater_equal<>>()},
      {"And", predicate<std::logical_and<>>()},
      {"Or", predicate<std::logical_or<>>()},
      {"Xor", predicate<std::not_equal_to<>>()},
      {"Not", {[](double a, double) -> double { return a == 0; }, nullptr, 1, true}},
  };
  const auto found = functions.find(name);
  return found != functions.end() ? &found->second : nullptr;
}

/// What can be said of a function of two sizes, one of them a named symbol.
Element apply_to_sizes(std::string_view name, const Element& a, const Element& b) {
  const auto is = [](const Element& element, int64_t number) {
    const int64_t* integer = std::get_if<int64_t>(&element);
    return integer != nullptr && *integer == number;
  };
  const auto is_size = [](const Element& element) {
    const Symbol* symbol = std::get_if<Symbol>(&element);
    return symbol != nullptr
               ? symbol->size != kAnySize
               : std::holds_alternative<int64_t>(element) && std::get<int64_t>(element) >= 0;
  };
  if (name == "Equal" && is_size(a) && is(b, -1)) return int64_t{0};
  if (!is_size(a) || !is_size(b) || (name != "Add" && name != "Mul" && name != "Div"))
    return Symbol();
  const int64_t neutral = name == "Add" ? 0 : 1;
  return is(b, neutral) ? a : is(a, neutral) && name != "Div" ? b : Symbol{.is_new_size = true};
}

Element apply(const Function& function, const Element& a, const Element& b) {
  if (std::holds_alternative<Symbol>(a) || std::holds_alternative<Symbol>(b)) return Symbol();
  const bool whole = std::holds_alternative<int64_t>(a) && std::holds_alternative<int64_t>(b);
  if (whole && function.of_integers != nullptr) {
    return function.of_integers(std::get<int64_t>(a), std::get<int64_t>(b));
  }
  return function.of_reals(real_of(a), real_of(b));
}

Facts map_elements(const Application& node) {
  Function function = *find_function(onnx_name(node.node().op));
  if (node.integer("fmod", 0) != 0) function.of_integers = remainder_of;
  if (function.operands == 0 ? node.count() > kMostAxes : function.operands != node.count()) {
    fail<RequestError>("it cannot take {} inputs", node.count());
  }
  const Shape shape = broadcast_inputs(node);
  const DType dtype = function.gives_bool ? DType::Bool : node.input(0).dtype;
  return tabulated(node, dtype, shape, [&](int64_t index) {
    Element result = broadcast_at(node.input(0), shape, index);
    if (function.operands == 1) return apply(function, result, result);
    for (size_t i = 1; i < node.count(); ++i) {
      const Element& next = broadcast_at(node.input(i), shape, index);
      const bool symbolic =
          std::holds_alternative<Symbol>(result) || std::holds_alternative<Symbol>(next);
      result = symbolic ? apply_to_sizes(onnx_name(node.node().op), result, next)
                        : apply(function, result, next);
    }
    return result;
  });
}

Facts where(const Application& node) {
  const Shape shape = broadcast_inputs(node);
  return tabulated(node, node.input(2).dtype, shape, [&](int64_t index) -> Element {
    const Element& condition = broadcast_at(node.input(0), shape, index);
    if (std::holds_alternative<Symbol>(condition)) return Symbol();
    return broadcast_at(node.input(real_of(condition) != 0 ? 1 : 2), shape, index);
  });
}

Facts cast(const Application& node) {
  const auto dtype = dtype_from_onnx(static_cast<int>(node.integer("to", 0)));
  if (!dtype) throw RequestError("it casts to a dtype that wgk does not have");
  const Facts& from = node.input(0);
  return tabulated(node, *dtype, from.shape, [&](int64_t i) { return from.elements->at(i); });
}

Facts shape_of(const Application& node) {
  const Shape& shape = node.input(0).shape;
  const auto bound = [&](std::string_view name, int64_t fallback) {
    const int64_t axis = node.integer(name, fallback);
    return std::clamp<int64_t>(axis < 0 ? axis + std::ssize(shape) : axis, 0, std::ssize(shape));
  };
  const int64_t start = bound("start", 0);
  return tabulated(node, DType::Int64, {std::max(start, bound("end", INT64_MAX)) - start},
                   [&](int64_t i) { return element_of(shape[start + i]); });
}

Facts size_of(const Application& node) {
  return tabulated(node, DType::Int64, {},
                   [&](int64_t) { return element_of(product_of(node.input(0).shape)); });
}

Facts gather(const Application& node) {
  const Facts& table = node.input(0);
  const Facts& indices = node.input(1);
  if (is_float(indices.dtype)) throw RequestError("its indices must be integers");
  const size_t axis = axis_in(node.integer("axis", 0), table.shape.size());
  Shape shape = table.shape;
  shape.insert(shape.erase(shape.begin() + static_cast<ptrdiff_t>(axis)), indices.shape.begin(),
               indices.shape.end());
  const int64_t inner = product_of(std::span(table.shape).subspan(axis + 1));
  const int64_t count = product_of(indices.shape);
  const int64_t size = table.shape[axis];
  return tabulated(node, table.dtype, shape, [&](int64_t i) -> Element {
    const int64_t* index = std::get_if<int64_t>(&indices.elements->at(i / inner % count));
    if (index == nullptr) return Symbol();
    return table.elements->at((i / inner / count * size + axis_in(*index, size)) * inner +
                              i % inner);
  });
}

Facts concat(const Application& node) {
  const auto joined = joined_shape(node);
  const size_t axis = joined.second;
  std::vector<int64_t> ends;  // Of each part, within a row of the result.
  ends.reserve(node.count());
  for (size_t part = 0; part < node.count(); ++part) {
    ends.push_back((part > 0 ? ends.back() : 0) +
                   product_of(std::span(node.input(part).shape).subspan(axis)));
  }
  return tabulated(node, node.input(0).dtype, joined.first, [&](int64_t i) {
    const auto end = std::ranges::upper_bound(ends, i % ends.back());
    const int64_t start = end == ends.begin() ? 0 : end[-1];
    return node.input(end - ends.begin())
        .elements->at(i / ends.back() * (*end - start) + i % ends.back() - start);
  });
}

Facts range(const Application& node) {
  Elements bounds;
  for (size_t i = 0; i < 3; ++i) {
    const Facts& bound = node.input(i);
    if (product_of(bound.shape) != 1) throw RequestError("start, limit and delta must be scalars");
    bounds.push_back(bound.elements ? bound.elements->at(0) : Symbol());
  }
  if (has_symbols(bounds)) {
    const bool counts =
        !has_symbols({bounds[0], bounds[2]}) && real_of(bounds[0]) == 0 && real_of(bounds[2]) == 1;
    return {node.input(0).dtype, {counts ? size_from(bounds[1]) : kAnySize}};
  }
  const Element distance = apply(*find_function("Sub"), bounds[1], bounds[0]);
  const double count = std::ceil(real_of(distance) / real_of(bounds[2]));
  if (!(count < 0x1p48)) throw RequestError("its range has no end");
  return tabulated(node, node.input(0).dtype, {static_cast<int64_t>(std::max(count, 0.0))},
                   [&](int64_t i) {
                     const Element step = apply(*find_function("Mul"), i, bounds[2]);
                     return apply(*find_function("Add"), bounds[0], step);
                   });
}

/// Of a list, as that of a shape.
Facts reduce_product(const Application& node) {
  const Facts& list = node.input(0);
  if (list.shape.size() != 1 || node.integer("noop_with_empty_axes", 0) != 0) {
    throw RequestError("wgk multiplies out only a list of sizes");
  }
  return tabulated(node, list.dtype, Shape(node.integer("keepdims", 1) != 0 ? 1 : 0, 1), [&](auto) {
    Element product = int64_t{1};
    for (const Element& factor : *list.elements) {
      product = apply(*find_function("Mul"), product, factor);
    }
    return product;
  });
}

using HostOp = Facts (*)(const Application&);

HostOp find_host_op(std::string_view op_id) {
  static const std::map<std::string_view, HostOp> ops{
      {"Cast", cast},    {"Concat", concat},  {"Gather", gather},
      {"Range", range},  {"Shape", shape_of}, {"ReduceProd", reduce_product},
      {"Size", size_of}, {"Where", where}};
  const auto found = ops.find(onnx_name(op_id));
  if (found != ops.end()) return found->second;
  return find_function(onnx_name(op_id)) != nullptr ? map_elements : nullptr;
}

}  // namespace

bool host_has(std::string_view op_id) {
  return find_view_op(op_id) != nullptr || find_host_op(op_id) != nullptr;
}

bool reads_only_shape(std::string_view op_id) {
  return op_id == "ai.onnx.Shape" || op_id == "ai.onnx.Size";
}

void check_shape(const Shape& shape) {
  if (shape.size() > kMostAxes) {
    fail<RequestError>("a tensor may have up to {} axes, got {}", kMostAxes, shape.size());
  }
  Shape least = shape;
  for (int64_t& size : least) size = std::max<int64_t>(size, 1);
  element_count(least);
}

std::vector<Facts> evaluate_on_host(const Application& node) {
  const ViewOp* view_op = find_view_op(node.node().op);
  if (view_op == nullptr) return {find_host_op(node.node().op)(node)};
  const Facts& source = node.input(0);
  if (view_op->reshape != nullptr) {
    Shape shape = view_op->reshape(node);
    check_shape(shape);
    const bool fixed = is_fixed(shape);
    return {{source.dtype, std::move(shape), fixed ? source.elements : nullptr}};
  }
  std::vector<Facts> results;
  for (const View& view : view_op->restride(node, View::dense(source.shape))) {
    // Where a bound is a symbol, so is a size, and the view's strides are never used.
    results.push_back(tabulated(node, source.dtype, view.shape,
                                [&](int64_t i) { return source.elements->at(view.place_of(i)); }));
  }
  return results;
}

}  // namespace wgk::graph
