// NaN, infinities, signed zeros, denormals and extremes through every element-wise op, Cast and
// each fused activation. The references say what is right, since they are IEEE 754 arithmetic.
#include <cfloat>
#include <cmath>

#include "base/dtypes.h"
#include "base/fail.h"
#include "cases/references/activations.h"
#include "kernels/elementwise_ops.h"
#include "support/devices.h"

namespace wgk::test {
namespace {

using cases::Expected;
using cases::HostTensor;
using cases::HostTensors;

std::vector<DType> float_dtypes() {
  if (!best_device().info().features.contains("shader-f16")) return {DType::Float32};
  return {DType::Float32, DType::Float16};
}

/// 16 of them, so that they travel in the widest packs.
std::vector<double> special_values(DType dtype) {
  const bool half = dtype == DType::Float16;
  std::vector<double> values;
  for (const double size : {std::nan(""), HUGE_VAL, 0.0, 1.5, 100.0, half ? 65504.0 : FLT_MAX,
                            half ? 0x1p-14 : FLT_MIN, half ? 0x1p-24 : 0x1p-140}) {
    values.insert(values.end(), {size, -size});
  }
  return values;
}

HostTensor tensor_of(DType dtype, const Shape& shape, const std::vector<double>& values) {
  HostTensor tensor(dtype, shape);
  for (size_t i = 0; i < values.size(); ++i) tensor.set(i, values[i]);
  return tensor;
}

HostTensor run_on(const Kernel& kernel, const HostTensors& inputs, const Json& attributes,
                  const Output& output) {
  Tensors tensors;
  for (const auto& [name, host] : inputs) {
    tensors.push_back({name, best_device().upload_bytes(host.dtype, host.shape, host.bytes)});
  }
  return HostTensor::read_from(kernel(tensors, attributes.values(), {output})[output.name]);
}

bool is_close(double actual, const Expected& expected, DType dtype) {
  const double rounded = cases::rounded_to(dtype, expected.value);
  if (std::isnan(rounded)) return std::isnan(actual);
  if (std::isinf(rounded)) return actual == rounded;
  const double rounding = dtype == DType::Float16 ? 0x1p-10 * std::abs(rounded) + 0x1p-24 : FLT_MIN;
  return std::abs(actual - rounded) <= cases::kSumError * expected.magnitude + rounding;
}

/// WGSL lets a GPU take a denormal f32 for a zero.
double flushed(double value) { return std::abs(value) < FLT_MIN ? std::copysign(0, value) : value; }

/// One element of an op's result, from one element of each input.
using Formula = std::function<Expected(const std::vector<double>&)>;

/// Whether the result is a zero that has its sign from a zero among the arguments.
bool keeps_sign_of_zero(const Formula& formula, std::vector<double> arguments) {
  const double result = formula(arguments).value;
  for (double& argument : arguments) {
    if (argument != 0 || result != 0) continue;
    argument = -argument;
    if (std::signbit(formula(arguments).value) != std::signbit(result)) return true;
  }
  return false;
}

testing::AssertionResult follows(const Formula& formula, const std::vector<double>& arguments,
                                 double actual, DType dtype) {
  for (uint32_t flushes = 0; flushes < 1U << arguments.size(); ++flushes) {
    std::vector<double> seen = arguments;
    for (size_t i = 0; i < seen.size(); ++i) {
      if (((flushes >> i) & 1) != 0) seen[i] = flushed(seen[i]);
    }
    const Expected expected = formula(seen);
    const bool sign_is_right =
        !keeps_sign_of_zero(formula, seen) || std::signbit(actual) == std::signbit(expected.value);
    if (sign_is_right && is_close(actual, expected, dtype)) return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << fmt::format("{} {} gives {}, expected {}", to_string(dtype),
                        testing::PrintToString(arguments), actual, formula(arguments).value);
}

/// The defaults, and each value of each attribute that has a list of them.
std::vector<Json> attribute_choices(const package::Manifest& manifest) {
  std::vector<Json> choices;
  for (const package::Attribute& attribute : manifest.attributes) {
    for (const Json& value : attribute.allowed.value_or(std::vector<Json>())) {
      choices.push_back(Json::object({{attribute.name, value}}));
    }
  }
  return choices.empty() ? std::vector{Json::object()} : choices;
}

/// Each list of inputs that a call may give, but no more than two of a variadic op.
std::vector<std::vector<std::string>> input_choices(const package::Manifest& manifest) {
  std::vector<std::vector<std::string>> choices(1);
  for (const package::Port& port : manifest.ports) {
    if (!port.is_input || (port.optional && choices.size() > 1 && !is_bound(port.name))) continue;
    const auto without = port.optional ? choices : decltype(choices)();
    for (auto& names : choices) names.push_back(port.name);
    choices.insert(choices.end(), without.begin(), without.end());
  }
  return choices;
}

/// The first input holds all the special values, and the others take each combination in turn.
void sweep(const std::string& op, const std::vector<std::string>& names, const std::string& output,
           const Json& attributes, DType dtype) {
  const auto scalars = [&](const std::vector<double>& arguments) {
    HostTensors inputs;
    for (size_t i = 0; i < names.size(); ++i)
      inputs[names[i]] = tensor_of(dtype, {}, {arguments[i]});
    return inputs;
  };
  const Formula formula = [&](const std::vector<double>& arguments) {
    const HostTensors inputs = scalars(arguments);
    return cases::make_reference(op, {inputs, attributes}).value().outputs.at(output)(0);
  };
  const Kernel kernel = best_device().kernel(op);
  const std::vector<double> values = special_values(dtype);
  for (size_t round = 0; round < static_cast<size_t>(std::pow(values.size(), names.size() - 1));
       ++round) {
    std::vector<double> arguments(names.size());
    for (size_t i = 1, rest = round; i < names.size(); ++i, rest /= values.size()) {
      arguments[i] = values[rest % values.size()];
    }
    HostTensors inputs = scalars(arguments);
    for (auto& [name, tensor] : inputs) {
      if (is_bound(name)) continue;
      tensor = tensor_of(dtype, {std::ssize(values)}, std::vector(values.size(), tensor[0]));
    }
    inputs[names[0]] = tensor_of(dtype, {std::ssize(values)}, values);
    const HostTensor actual = run_on(kernel, inputs, attributes, Output(output));
    for (size_t i = 0; i < values.size(); ++i) {
      arguments[0] = values[i];
      EXPECT_TRUE(follows(formula, arguments, actual[i], dtype)) << attributes.dump_line();
    }
  }
}

class SpecialValues : public testing::TestWithParam<std::string> {};

TEST_P(SpecialValues, GoThroughTheOpAsThroughItsReference) {
  const auto package = package::Package::open(GetParam());
  const package::Manifest& manifest = package->manifest();
  for (const DType dtype : float_dtypes()) {
    if (std::ranges::count(manifest.ports[0].dtypes, dtype) == 0) continue;
    for (const Json& attributes : attribute_choices(manifest)) {
      for (const auto& names : input_choices(manifest)) {
        sweep(GetParam(), names, manifest.ports.back().name, attributes, dtype);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Bundled, SpecialValues, testing::ValuesIn(elementwise_ops()), op_name);

TEST(SpecialValuesOfCast, BecomeWhatTheReferenceSays) {
  using enum DType;
  const Kernel cast = best_device().kernel("ai.onnx.Cast");
  std::vector<DType> targets = float_dtypes();
  targets.insert(targets.end(), {Int64, Int32, Uint32, Int16, Int8, Uint8, Bool});
  for (const DType from : float_dtypes()) {
    const std::vector<double> values = special_values(from);
    const HostTensors inputs{{"x", tensor_of(from, {std::ssize(values)}, values)}};
    for (const DType to : targets) {
      const Json attributes = Json::object({{"to", onnx_code(to)}});
      const HostTensor actual =
          run_on(cast, inputs, attributes, Output("y", to, inputs.at("x").shape));
      const auto reference = cases::make_reference("ai.onnx.Cast", {inputs, attributes}).value();
      const Formula same = [](const std::vector<double>& x) { return Expected{x[0], 0}; };
      for (size_t i = 0; i < values.size(); ++i) {
        if (is_float(to)) {
          EXPECT_TRUE(follows(same, {values[i]}, actual[i], to)) << to_string(from);
        } else {
          EXPECT_EQ(actual[i], reference.outputs.at("y")(static_cast<int64_t>(i)).value)
              << to_string(from) << " " << values[i] << " to " << to_string(to);
        }
      }
    }
  }
}

TEST(SpecialValuesOfFusedConv, GoThroughEachActivation) {
  const std::string op = "com.microsoft.FusedConv";
  const Kernel conv = best_device().kernel(op);
  const auto package = package::Package::open(op);
  const auto& declared = package->manifest().attributes;
  const auto activation = std::ranges::find(declared, "activation", &package::Attribute::name);
  for (const Json& name : activation->allowed.value()) {
    std::vector<double> parameters;
    if (name.string() == "Clip") parameters = {-HUGE_VAL, 6};
    if (name.string() == "HardSigmoid") parameters = {0.25, 0.5};
    if (name.string() == "LeakyRelu") parameters = {0.25};
    const Json attributes =
        Json::object({{"activation", name}, {"activation_params", Json::list(parameters)}});
    // The sum starts from 0, which takes the sign off a zero.
    const Formula formula = [activate = cases::fused_activation(attributes)](const auto& x) {
      return activate({x[0] + 0.0, 0});
    };
    for (const DType dtype : float_dtypes()) {
      const std::vector<double> values = special_values(dtype);
      const HostTensors inputs{{"x", tensor_of(dtype, {1, 1, std::ssize(values)}, values)},
                               {"w", tensor_of(dtype, {1, 1, 1}, {1})}};
      const HostTensor actual = run_on(conv, inputs, attributes, Output("y"));
      for (size_t i = 0; i < values.size(); ++i) {
        EXPECT_TRUE(follows(formula, {values[i]}, actual[i], dtype)) << name.string();
      }
    }
  }
}

}  // namespace
}  // namespace wgk::test
