#include "graph/chain.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "graph/calls.h"
#include "graph/host.h"

namespace wgk::graph {
namespace {

/// A constant of one element, unless the result needs it for its rank.
std::optional<double> as_number(const Model& model, ValueId value, const ScalarStep& step) {
  const ValueInfo& info = model.values[value];
  if (!info.constant || product_of(info.facts->shape) != 1) return std::nullopt;
  const bool outranked = std::ranges::any_of(step.arguments, [&](const auto& argument) {
    const ValueId* other = std::get_if<ValueId>(&argument);
    return other != nullptr && !model.values[*other].constant &&
           model.facts(*other).shape.size() >= info.facts->shape.size();
  });
  const std::optional<Value> contents = outranked ? constant_value(info) : std::nullopt;
  if (!contents) return std::nullopt;
  const auto* list = std::get_if<Value::List>(&contents->data());
  const double number = std::get<double>((list != nullptr ? list->front() : *contents).data());
  return std::isnan(number) ? std::nullopt : std::optional(number);
}

template <class T>
std::span<const T> items_of(const Value* value) {
  const auto* list = value != nullptr ? std::get_if<std::vector<T>>(&value->data()) : nullptr;
  return list != nullptr ? std::span(*list) : std::span<const T>();
}

}  // namespace

Chain::Chain(const Model& model, const std::vector<ScalarStep>& scalar_steps, ValueId first) {
  std::map<ValueId, std::string> names;
  const auto name_of = [&](ValueId value) {
    const auto [entry, is_new] = names.try_emplace(value, fmt::format("x{}", operands.size()));
    if (is_new) operands.push_back(value);
    return entry->second;
  };
  if (first != kAbsent) name_of(first);
  for (const ScalarStep& step : scalar_steps) {
    Value::List words{step.function};
    for (const auto& argument : step.arguments) {
      const ValueId* value = std::get_if<ValueId>(&argument);
      const auto number =
          value != nullptr ? as_number(model, *value, step) : std::get<double>(argument);
      words.emplace_back(number ? fmt::format("c{}", numbers.size()) : name_of(*value));
      if (number) numbers.push_back(*number);
    }
    names[step.result] = fmt::format("t{}", steps.size());
    steps.emplace_back(std::move(words));
  }
}

bool Chain::fits() const {
  return !operands.empty() && operands.size() <= kMostChainOperands &&
         numbers.size() <= kMostChainNumbers && steps.size() <= kMostChainSteps;
}

void Chain::add_to(Values& attributes) const {
  attributes.push_back({"chain", Value(steps)});
  if (!numbers.empty()) attributes.push_back({"numbers", numbers});
}

std::vector<ScalarStep> steps_of_call(Model& model, const Node& call) {
  const auto listed = items_of<Value>(find_named(call.attributes, "chain"));
  const auto numbers = items_of<Value>(find_named(call.attributes, "numbers"));
  const bool plain = std::ranges::all_of(call.attributes, [](const auto& attribute) {
    return attribute.name == "chain" || attribute.name == "numbers";
  });
  if (!plain || !call.call->variant.empty() || !call.call->tunables.empty()) return {};

  std::map<std::string, std::variant<ValueId, double>> meanings;
  for (size_t i = 0; i < std::min(kMostChainOperands, call.inputs.size()); ++i) {
    if (call.inputs[i] != kAbsent) meanings[fmt::format("x{}", i)] = call.inputs[i];
  }
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (const auto* number = std::get_if<double>(&numbers[i].data())) {
      meanings[fmt::format("c{}", i)] = *number;
    }
  }
  std::vector<ScalarStep> steps;
  for (const Value& item : listed) {
    ScalarStep& step = steps.emplace_back(ScalarStep{.result = call.outputs.at(0)});
    for (const Value& word : items_of<Value>(&item)) {
      const auto* text = std::get_if<std::string>(&word.data());
      if (text == nullptr || (!step.function.empty() && !meanings.contains(*text))) return {};
      step.function.empty() ? void(step.function = *text)
                            : step.arguments.push_back(meanings[*text]);
    }
    if (steps.size() < listed.size()) {
      step.result = model.add_value("step");
      model.values[step.result].facts = model.facts(call.outputs[0]);
    }
    meanings[fmt::format("t{}", steps.size() - 1)] = step.result;
  }
  // An operand that no step reads would still have its say in the shape.
  const bool reads_all = Chain(model, steps).operands.size() == present(call.inputs).size();
  return reads_all ? steps : std::vector<ScalarStep>();
}

}  // namespace wgk::graph
