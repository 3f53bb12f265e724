#include "cases/references/activations.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace wgk::cases {
namespace {

using Arguments = std::array<Expected, 3>;

Expected result_of(ScalarFunction function, const Arguments& arguments) {
  const auto value_with = [&](size_t moved, double by) {
    Arguments each = arguments;
    each[moved].value += by;
    return function(each[0].value, each[1].value, each[2].value);
  };
  const double value = function(arguments[0].value, arguments[1].value, arguments[2].value);
  // The function's own error, and what each argument's can do to the result, also across a step.
  double magnitude = std::abs(value) + std::fmin(std::abs(arguments[0].value), 1.0);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!std::isfinite(arguments[i].magnitude)) return {value, 1};
    const double slack = kSumError * arguments[i].magnitude;
    if (slack == 0) continue;
    magnitude +=
        std::max(std::abs(value_with(i, -slack) - value), std::abs(value_with(i, slack) - value)) /
        kSumError;
  }
  return {value, magnitude};
}

Expected uniform(double number) { return {rounded_to(DType::Float32, number), 0}; }

}  // namespace

std::function<Expected(Expected)> activation_reference(std::string_view name, double alpha,
                                                       double beta) {
  const ScalarFunction function =
      name.empty() ? +[](double v, double, double) { return v; } : scalar_function(name);
  return [function, second = uniform(alpha), third = uniform(beta)](Expected sum) {
    return result_of(function, {sum, second, third});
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

std::function<Expected(std::span<const Expected>)> chain_reference(const Json& attributes) {
  struct Step {
    ScalarFunction function;
    std::vector<std::pair<char, size_t>> arguments;  // "t2" is {'t', 2}.
  };
  std::vector<Step> steps;
  for (const Json& json : attributes.items_of("chain")) {
    Step& step = steps.emplace_back(Step{scalar_function(json.items().at(0).string()), {}});
    for (const Json& name : std::span(json.items()).subspan(1)) {
      step.arguments.emplace_back(name.string().at(0), std::stoul(name.string().substr(1)));
    }
  }
  std::vector<Expected> numbers;
  for (const Json& json : attributes.items_of("numbers")) numbers.push_back(uniform(json.number()));

  return [=](std::span<const Expected> operands) {
    std::vector<Expected> results;
    for (const Step& step : steps) {
      Arguments arguments;
      for (size_t i = 0; i < step.arguments.size(); ++i) {
        const auto [kind, n] = step.arguments[i];
        arguments.at(i) = kind == 'x' ? operands[n] : kind == 'c' ? numbers.at(n) : results.at(n);
      }
      results.push_back(result_of(step.function, arguments));
    }
    return results.empty() ? operands[0] : results.back();
  };
}

}  // namespace wgk::cases
