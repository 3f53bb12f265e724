#include "cases/references/activations.h"

#include <algorithm>
#include <cmath>

namespace wgk::cases {

std::function<Expected(Expected)> activation_reference(std::string_view name, double alpha,
                                                       double beta) {
  const ScalarFunction function =
      name.empty() ? +[](double v, double, double) { return v; } : scalar_function(name);
  alpha = rounded_to(DType::Float32, alpha);
  beta = rounded_to(DType::Float32, beta);
  return [=](Expected sum) -> Expected {
    const double value = function(sum.value, alpha, beta);
    if (!std::isfinite(sum.magnitude)) return {value, 1};
    // What the sum's own error can do to the result, also across a step, and the function's own.
    const double slack = kSumError * sum.magnitude;
    const double moved = std::max(std::abs(function(sum.value - slack, alpha, beta) - value),
                                  std::abs(function(sum.value + slack, alpha, beta) - value));
    return {value, moved / kSumError + std::abs(value) + std::min(std::abs(sum.value), 1.0)};
  };
}

std::function<Expected(Expected)> fused_activation(const Json& attributes) {
  std::string name = attributes.string_or("activation", "");
  const auto given = attributes.items_of("activation_params");
  const double usual_alpha = name == "QuickGelu" ? 1.702 : name == "Gelu" ? 0 : 1;
  const double alpha = given.empty() ? usual_alpha : given[0].number();
  if (name == "FastGelu" || (name == "Gelu" && alpha != 0)) name = "GeluTanh";
  return activation_reference(name, alpha, given.size() > 1 ? given[1].number() : 0);
}

}  // namespace wgk::cases
