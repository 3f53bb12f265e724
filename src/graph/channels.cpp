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
  Weighted found{.weights = node.inputs[manifest.input(channels.weights[0])]};
  if (!channels.bias.empty()) found.bias_port = manifest.input(channels.bias);
  if (found.bias_port) found.bias = node.inputs[*found.bias_port];
  std::vector<ValueId> constants = present({found.bias});
  for (const std::string& name : channels.weights) {
    const size_t port = manifest.input(name);
    if (node.inputs[port] == kAbsent) continue;
    found.weight_ports.push_back(port);
    constants.push_back(node.inputs[port]);
  }
  const auto is_readable = [&](ValueId value) {
    return model.values[value].constant && model.values[value].on_host;
  };
  if (found.weights == kAbsent || !is_float(model.facts(found.weights).dtype) ||
      present(node.inputs).size() != constants.size() + 1 ||
      !std::ranges::all_of(constants, is_readable)) {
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
  const Value* stated = find_named(node.attributes, channels.count);
  if (const double* count = stated != nullptr ? std::get_if<double>(&stated->data()) : nullptr)
    found.count = saturated(*count);
  const auto has_axis = [&](size_t port) {
    return model.facts(node.inputs[port]).shape.size() > found.weights_axis;
  };
  if (found.count <= 0 || shape[found.weights_axis] % found.count != 0 ||
      !std::ranges::all_of(found.weight_ports, has_axis))
    return std::nullopt;
  if (found.bias != kAbsent && model.facts(found.bias).shape != Shape{found.count})
    return std::nullopt;
  return found;
}

std::vector<double> Weighted::biases(const Model& model) const {
  return bias != kAbsent ? reals_of(model.values[bias]) : std::vector<double>(count);
}

void Weighted::set_biases(Model& model, Node& node, const std::vector<double>& biases) const {
  const DType dtype = model.facts(weights).dtype;
  node.inputs[bias_port.value()] =
      model.add_constant("bias", dtype, {std::ssize(biases)},
                         Constant::of(bytes_of(dtype, {biases.begin(), biases.end()})));
}

void set_channel_count(Node& call, int64_t count) {
  for (auto& [name, value] : call.attributes) {
    if (name == call.call->op->rules->channels->count) value = count;
  }
}

uint64_t binding_limit(const Node& call) {
  return call.call->op->state().device_info().limits.at("maxStorageBufferBindingSize");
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
