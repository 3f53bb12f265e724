// Random cases of every element-wise op, of Cast, and of chains with views.
#include "kernels/elementwise_ops.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/dtypes.h"
#include "base/fail.h"
#include "cases/references/elementwise.h"
#include "kernels/random_cases.h"
#include "support/devices.h"

namespace wgk::test {
namespace {

Shape random_shape(Draw& draw) {
  Shape shape(draw.one_in(8) ? draw.between(5, 8) : draw.between(0, 4));
  for (int64_t& size : shape) {
    size = shape.size() > 4 ? draw.between(1, 3) : draw.among<int64_t>({1, 2, 3, 4, 6, 8, 8, 16});
  }
  if (!shape.empty() && draw.one_in(20)) shape[draw.between(0, std::ssize(shape) - 1)] = 0;
  return shape;
}

/// `shape` itself, or one that broadcasts to it.
Shape random_part_of(Draw& draw, Shape shape) {
  if (draw.one_in(2)) return shape;
  shape.erase(shape.begin(), shape.begin() + draw.between(0, std::ssize(shape) / 2));
  for (int64_t& size : shape) size = draw.one_in(2) ? 1 : size;
  return shape;
}

double random_number(Draw& draw) { return static_cast<double>(draw.between(1, 24)) / 8; }

Json random_flags(Draw& draw, const Shape& shape) {
  Json flags = Json::list();
  for (size_t axis = 0; axis < shape.size(); ++axis) flags.push(draw.one_in(3));
  return flags;
}

/// Whatever is said to vary, and however much an invocation takes, the result is the same.
Json with_random_tunables(Draw& draw, Json item) {
  Json tunables = Json::object({{"BYTES_PER_INVOCATION", draw.among({16, 16, 32, 64})}});
  if (draw.one_in(3)) {
    Json varies = Json::object();
    for (const char* role : {"inputs", "outputs"}) {
      for (const Json& tensor : item.members_of(role)) {
        varies.set(tensor.key(), random_flags(draw, tensor.at("shape").integers()));
      }
    }
    tunables.add("VARIES", varies);
  }
  item.add("tunables", tunables);
  return item;
}

/// Floats near 0, or integers from all of the dtype's range that a double holds.
Json random_tensor(Draw& draw, DType dtype, const Shape& shape) {
  if (is_float(dtype)) return draw.tensor(dtype, shape);
  const int bits = dtype == DType::Bool ? 1 : std::min(8 * static_cast<int>(host_bytes(dtype)), 52);
  const bool is_signed = to_string(dtype).starts_with("int");
  const double least = is_signed ? -std::ldexp(1, bits - 1) : 0;
  Json tensor = output_of(dtype, shape);
  tensor.add("dist", "randint");
  tensor.add("seed", draw.between(0, 1 << 30));
  tensor.add("min", least);
  tensor.add("max", least + std::ldexp(1, bits));
  return tensor;
}

/// Half the time a float, if the port takes one.
DType random_dtype_of(Draw& draw, const package::Port& port, DType real) {
  const DType any = port.dtypes[draw.between(0, std::ssize(port.dtypes) - 1)];
  const bool takes_real = std::ranges::count(port.dtypes, real) > 0;
  return is_float(any) || (takes_real && draw.one_in(2)) ? real : any;
}

Json random_call(Draw& draw, DType real, const package::Manifest& manifest) {
  Json attributes = Json::object();
  for (const package::Attribute& attribute : manifest.attributes) {
    const auto& choices = attribute.allowed;
    attributes.add(attribute.name, choices ? (*choices)[draw.between(0, std::ssize(*choices) - 1)]
                                           : Json(random_number(draw)));
  }
  const package::Port& output = manifest.ports.back();
  const DType dtype = random_dtype_of(draw, manifest.ports[manifest.name == "Where" ? 1 : 0], real);
  const auto dtype_of = [&](const package::Port& port) {
    return port.type_variable.empty() ? port.dtypes[0] : dtype;
  };
  const bool has_row = manifest.name == "PRelu" || manifest.name.ends_with("Gelu");
  Shape whole = random_shape(draw);
  if (has_row) whole.push_back(draw.between(1, 8));
  if (whole.size() > 8) whole.erase(whole.begin());
  Shape result;
  Json inputs = Json::object();
  for (const package::Port& port : std::span(manifest.ports).first(manifest.ports.size() - 1)) {
    if (port.optional && draw.one_in(3)) {
      if (is_bound(port.name)) continue;
      break;
    }
    Shape shape = is_bound(port.name) ? Shape{} : random_part_of(draw, whole);
    if (has_row) shape = result.empty() ? whole : Shape{whole.back()};
    result = cases::broadcast_shape(result, shape);
    inputs.add(port.name, is_float(dtype_of(port)) ? draw.tensor(dtype, shape, 3)
                                                   : random_tensor(draw, dtype_of(port), shape));
  }
  const Json outputs = Json::object({{output.name, output_of(dtype_of(output), result)}});
  return with_random_tunables(
      draw,
      Json::object(
          {{"attrs", attributes}, {"inputs", inputs}, {"outputs", outputs}, {"allowNaN", true}}));
}

class ElementwiseOp : public testing::TestWithParam<std::string> {};

TEST_P(ElementwiseOp, MatchesItsReferenceOnRandomCases) {
  const auto package = package::Package::open(GetParam());
  // Each case compiles a shader, and the ops share their layouts: so a few ops test those for all.
  const std::set<std::string> thorough{"Add", "Clip", "Less", "Max", "Where"};
  check_random_cases(
      GetParam(), thorough.contains(package->manifest().name) ? 12 : 1,
      [&](Draw& draw, DType real) { return random_call(draw, real, package->manifest()); });
}

INSTANTIATE_TEST_SUITE_P(Bundled, ElementwiseOp, testing::ValuesIn(elementwise_ops()), op_name);

TEST(Cast, MatchesItsReferenceOnRandomCases) {
  check_random_cases("ai.onnx.Cast", 24, [](Draw& draw, DType real) {
    using enum DType;
    const auto any_dtype = [&] {
      return draw.among({real, Float32, Int64, Int32, Uint32, Int16, Int8, Uint8, Bool});
    };
    const DType from = any_dtype();
    const DType to = any_dtype();
    const Shape shape = random_shape(draw);
    const Json x =
        is_float(from) ? draw.tensor(from, shape, 200) : random_tensor(draw, from, shape);
    return with_random_tunables(
        draw, Json::object({{"attrs", Json::object({{"to", onnx_code(to)}})},
                            {"inputs", Json::object({{"x", x}})},
                            {"outputs", Json::object({{"y", output_of(to, shape)}})}}));
  });
}

struct RandomView {
  Json view;
  Shape holder;
};

/// A slice of a larger tensor, whose axes may be permuted, reversed, or repeated with a stride of
/// 0.
RandomView random_view(Draw& draw, const Shape& shape, bool may_repeat) {
  std::vector<size_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() > 1 && draw.one_in(2)) {
    const int64_t first = draw.between(0, std::ssize(order) - 2);
    std::swap(order[first], order[first + 1]);
  }
  Shape strides(shape.size());
  Shape holder(shape.size(), 1);
  int64_t offset = 0;
  int64_t stride = 1;
  for (size_t position = order.size(); position-- > 0; stride *= holder[position]) {
    const size_t axis = order[position];
    if (may_repeat && draw.one_in(8)) continue;
    const int64_t step = draw.one_in(5) ? draw.among({-1, 2, -2}) : 1;
    const int64_t before = draw.one_in(3) ? draw.among({1, 2, 8}) : 0;
    const int64_t span = shape[axis] * std::abs(step);
    holder[position] = before + span;
    strides[axis] = stride * step;
    offset += stride * (before + (step < 0 ? span - 1 : 0));
  }
  return {Json::object({{"offset", offset}, {"strides", Json::list(strides)}}), holder};
}

void add_random_steps(Draw& draw, int64_t operands, Json& attributes) {
  static const auto functions = chain_functions();
  std::vector<std::string> names;
  names.reserve(operands);
  for (int64_t n = 0; n < operands; ++n) names.push_back(fmt::format("x{}", n));
  Json numbers = Json::list();
  for (int64_t n = draw.between(1, 16); n > 0; --n) numbers.push(random_number(draw));
  Json steps = Json::list();
  for (int64_t step = 0, count = draw.between(1, 6); step < count; ++step) {
    const auto [name, arity] =
        *std::next(functions.begin(), draw.between(0, std::ssize(functions) - 1));
    Json call = Json::list();
    call.push(name);
    call.push(names.back());
    for (int64_t i = 1; i < arity; ++i) {
      const auto number = fmt::format("c{}", draw.between(0, std::ssize(numbers.items()) - 1));
      // A negative alpha would make Celu too steep for the error bound of the steps after it.
      call.push(draw.one_in(2) || arity > 2 || name == "Celu"
                    ? number
                    : names[draw.between(0, operands - 1)]);
    }
    steps.push(call);
    names.push_back(fmt::format("t{}", step));
  }
  // The last result depends on every operand, so that a wrong load shows.
  for (int64_t n = 0; n < operands; ++n) {
    steps.push(Json::list(std::vector<std::string>{"Add", names.back(), names[n]}));
    names.push_back(fmt::format("t{}", steps.items().size() - 1));
  }
  attributes.add("chain", steps);
  attributes.add("numbers", numbers);
}

Json random_chain_case(Draw& draw, DType dtype, bool only_moves) {
  const Shape shape = random_shape(draw);
  const int64_t operands = only_moves ? 1 : draw.between(1, 6);
  Json attributes = Json::object({{"shape", Json::list(shape)}});
  if (!only_moves) add_random_steps(draw, operands, attributes);
  Json inputs = Json::object();
  Json views = Json::list();
  for (int64_t n = 0; n < operands; ++n) {
    const RandomView view = draw.one_in(3) ? RandomView{{}, random_part_of(draw, shape)}
                                           : random_view(draw, shape, true);
    views.push(view.view);
    inputs.add(fmt::format("x{}", n), random_tensor(draw, dtype, view.holder));
  }
  attributes.add("views", views);
  Json outputs = Json::object();
  if (draw.one_in(2)) {
    outputs.add("y", output_of(dtype, shape));
  } else {
    const RandomView into = random_view(draw, shape, false);
    attributes.add("into_view", into.view);
    inputs.add("into", random_tensor(draw, dtype, into.holder));
    outputs.add("into", output_of(dtype, into.holder));
  }
  return with_random_tunables(draw, Json::object({{"attrs", attributes},
                                                  {"inputs", inputs},
                                                  {"outputs", outputs},
                                                  {"allowNaN", !only_moves}}));
}

TEST(Chain, MatchesItsReferenceOnRandomChains) {
  check_random_cases("wgk.Chain", 24,
                     [](Draw& draw, DType dtype) { return random_chain_case(draw, dtype, false); });
}

TEST(Chain, MovesEveryDtypeThroughRandomViews) {
  check_random_cases("wgk.Chain", 48, [](Draw& draw, DType real) {
    using enum DType;
    const DType other = draw.among({Int64, Int64, Int32, Uint32, Int16, Int8, Uint8, Bool});
    return random_chain_case(draw, draw.one_in(2) ? real : other, true);
  });
}

TEST(Chain, HasAReferenceForEachFunction) {
  for (const auto& [name, arity] : chain_functions()) {
    EXPECT_NO_THROW(cases::scalar_function(name));
    EXPECT_LE(arity, 3) << name;
  }
}

}  // namespace
}  // namespace wgk::test
