#include "graph/channels.h"

#include <algorithm>

#include "graph/host.h"

namespace wgk::graph {

std::optional<Weighted> Weighted::of(const Model& model, const Node& node) {
  if (!node.call || !node.call->op->rules->channels || node.outputs.size() != 1 ||
      find_named(node.attributes, "chain") != nullptr || !node.host_inputs.empty()) {
    return std::nullopt;
  }
  const Channels& channels = *node.call->op->rules->channels;
  const package::Manifest& manifest = node.call->op->manifest();
  Weighted found{manifest.input(channels.weights), manifest.input(channels.bias)};
  found.weights = node.inputs[found.weights_port];
  found.bias = node.inputs[found.bias_port];
  const auto is_readable = [&](ValueId value) {
    return model.values[value].constant && model.values[value].on_host &&
           is_float(model.facts(value).dtype);
  };
  const bool biased = found.bias != kAbsent;
  if (found.weights == kAbsent || present(node.inputs).size() != (biased ? 3 : 2) ||
      !is_readable(found.weights) || (biased && !is_readable(found.bias))) {
    return std::nullopt;
  }
  const Shape& shape = model.facts(found.weights).shape;
  RuleScope scope;
  scope.set("attrs", lang::Value::from(Value(node.attributes)));
  scope.set("rank", lang::Value::number(static_cast<double>(shape.size())));
  const lang::Value axis = channels.along.evaluate(scope);
  if (!axis.is_number() || element_count(shape) == 0) return std::nullopt;
  found.weights_axis = axis_in(saturated(axis.as_number()), shape.size());
  found.result_axis = axis_in(channels.axis, model.facts(node.outputs[0]).shape.size());
  found.count = shape[found.weights_axis];
  if (biased && model.facts(found.bias).shape != Shape{found.count}) return std::nullopt;
  return found;
}

std::vector<double> Weighted::biases(const Model& model) const {
  return bias != kAbsent ? reals_of(model.values[bias]) : std::vector<double>(count);
}

void Weighted::set_biases(Model& model, Node& node, const std::vector<double>& biases) const {
  const DType dtype = model.facts(weights).dtype;
  node.inputs[bias_port] =
      model.add_constant("bias", dtype, {std::ssize(biases)},
                         Constant::of(bytes_of(dtype, {biases.begin(), biases.end()})));
}

std::vector<double> reals_of(const ValueInfo& constant) {
  std::vector<double> reals;
  constant.constant->read([&](std::span<const std::byte> bytes) {
    std::ranges::transform(elements_from(constant.facts->dtype, bytes), std::back_inserter(reals),
                           real_of);
  });
  return reals;
}

}  // namespace wgk::graph
