// The float functions over all of float32's range, in units in the last place of their results.
// The references' own bound is absolute near 0, which would hide a lost digit there.
#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "cases/generators.h"
#include "cases/reference.h"
#include "support/devices.h"

namespace wgk::test {
namespace {

using Floats = std::vector<float>;

constexpr size_t kSweepSize = 1 << 14;

double unit_fraction(uint64_t seed) { return std::ldexp(cases::scramble(seed) >> 11, -53); }

/// Of both signs: all exponents, the usual ones, near 1, and near multiples of pi / 2.
Floats telling_arguments() {
  Floats values;
  for (size_t i = 0; i < kSweepSize; ++i) {
    const double t = unit_fraction(i);
    const std::array sizes{std::exp2(252 * t - 125),
                           std::exp2(12 * t - 5),
                           1 + std::exp2(-23 * t),
                           1 - std::exp2(-23 * t),
                           std::round(std::exp2(20 * t)) * std::numbers::pi / 2,
                           100 * t,
                           3 * t};
    values.push_back(static_cast<float>(sizes.at(i % sizes.size()) * (i % 2 == 0 ? 1 : -1)));
  }
  return values;
}

/// A chain of the one step, whose second argument is a tensor unless it is the one `number`.
Floats step_on_gpu(const std::string& function, const std::vector<Floats>& arguments,
                   std::optional<double> number = {}) {
  Value::List step{function};
  Tensors inputs;
  for (const Floats& values : arguments) {
    const std::string name = fmt::format("x{}", inputs.size());
    step.emplace_back(name);
    inputs.push_back({name, best_device().upload_bytes(DType::Float32, {std::ssize(values)},
                                                       std::as_bytes(std::span(values)))});
  }
  if (number) step.emplace_back("c0");
  const Values attributes{{"chain", Value(Value::List{Value(step)})},
                          {"numbers", std::vector{number.value_or(0)}}};
  const auto result = cases::HostTensor::read_from(
      best_device().kernel("wgk.Chain")(inputs, attributes, {Output("y")})["y"]);
  Floats values(result.size());
  std::memcpy(values.data(), result.bytes.data(), result.bytes.size());
  return values;
}

double units_off(float actual, double exact) {
  const double rounded = cases::rounded_to(DType::Float32, exact);
  if (std::isnan(exact) || std::isnan(actual)) {
    return std::isnan(exact) == std::isnan(actual) ? 0 : HUGE_VAL;
  }
  // A GPU may flush what is denormal.
  if (actual == rounded || (std::abs(exact) < 2 * FLT_MIN && std::abs(actual) < 2 * FLT_MIN))
    return 0;
  return std::ldexp(std::abs(actual - exact),
                    23 - std::ilogb(std::max<double>(std::abs(exact), FLT_MIN)));
}

void expect_within(double units, const std::string& function, const std::vector<Floats>& arguments,
                   std::optional<double> number = {}) {
  const Floats actual = step_on_gpu(function, arguments, number);
  const cases::ScalarFunction exact = cases::scalar_function(function);
  double worst = 0;
  std::string where;
  for (size_t i = 0; i < actual.size(); ++i) {
    const double x = arguments[0][i];
    const double y = arguments.size() > 1 ? arguments[1][i] : number.value_or(0);
    const double error = units_off(actual[i], exact(x, y, 0));
    if (error <= worst) continue;
    worst = error;
    where = fmt::format("{}({}, {}) is {}, not {}", function, x, y, actual[i], exact(x, y, 0));
  }
  EXPECT_LE(worst, units) << where;
  if (getenv("ULPS")) printf("%s %.2f\n", where.c_str(), worst);
}

TEST(FunctionAccuracy, IsAFewUnitsInTheLastPlace) {
  const Floats x = telling_arguments();
  for (const char* function :
       {"Sqrt", "Reciprocal", "Exp", "Log", "Sin", "Cos", "Tan", "Erf", "Tanh", "Softsign", "Atan",
        "Asin", "Acos", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh"}) {
    expect_within(6, function, {x});
  }
}

TEST(FunctionAccuracy, OfPowDoesNotFallAsTheResultGrows) {
  const Floats x = telling_arguments();
  Floats y;
  for (const float base : x) {
    const double exponent = (250 * unit_fraction(~y.size()) - 125) / std::log2(std::abs(base));
    y.push_back(static_cast<float>(base < 0 ? std::round(exponent) : exponent));
  }
  expect_within(12, "Pow", {x, y});
  for (const double number : {2.0, 3.0, 0.5, -0.5, -1.0, 1.5}) expect_within(6, "Pow", {x}, number);
}

TEST(FunctionAccuracy, WholeResultsAreExact) {
  Floats a;
  Floats b;
  Floats products;
  Floats squares;
  for (size_t i = 0; i < kSweepSize; ++i) {
    a.push_back(static_cast<float>(1 + cases::scramble(i) % 4096));
    b.push_back(static_cast<float>(1 + i % 4096));
    products.push_back(a[i] * b[i]);
    squares.push_back(b[i] * b[i]);
  }
  expect_within(0, "Div", {products, b});
  expect_within(0, "Sqrt", {squares});
  const Floats x = telling_arguments();
  for (const char* function : {"Floor", "Ceil", "Round"}) expect_within(0, function, {x});
  expect_within(0, "Fmod", {x, Floats(x.rbegin(), x.rend())});
}

}  // namespace
}  // namespace wgk::test
