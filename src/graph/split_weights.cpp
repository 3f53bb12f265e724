#include <algorithm>
#include <numeric>

#include "graph/channels.h"
#include "graph/passes.h"

namespace wgk::graph {
namespace {

/// From `first` to before `last` of `units` equal parts of an axis.
struct Stretch {
  int64_t first = 0;
  int64_t last = 0;
  int64_t units = 0;

  int64_t share_of(int64_t size) const { return size / units * (last - first); }
};

/// Worked out whenever it is read, so that it holds no memory.
ValueId cut(Model& model, ValueId value, size_t axis, const Stretch& stretch) {
  const ValueInfo whole = model.values[value];
  Shape shape = whole.facts->shape;
  shape[axis] = stretch.share_of(shape[axis]);
  const auto rows = static_cast<size_t>(product_of(std::span(shape).first(axis)));
  const size_t unit = whole.constant->size / rows / stretch.units;
  const size_t width = unit * (stretch.last - stretch.first);
  Constant part{.size = rows * width, .borrowed = whole.constant->borrowed};
  part.read = [=, source = whole.constant](const Constant::Reader& use) {
    std::vector<std::byte> kept(rows * width);
    source->read([&](std::span<const std::byte> bytes) {
      for (size_t row = 0; row < rows; ++row) {
        std::ranges::copy(bytes.subspan((row * stretch.units + stretch.first) * unit, width),
                          &kept[row * width]);
      }
    });
    use(kept);
  };
  return model.add_constant(whole.name, whole.facts->dtype, shape,
                            std::make_shared<const Constant>(std::move(part)));
}

/// The call's parts and their Concat, or else the call itself.
std::vector<Node> in_parts(Model& model, const Node& node) {
  const auto call = Weighted::of(model, node);
  if (!call) return {node};
  int64_t units = call->count;
  uint64_t largest = 0;
  for (const size_t port : call->weight_ports) {
    units = std::gcd(units, model.facts(node.inputs[port]).shape[call->weights_axis]);
    largest = std::max(largest, model.values[node.inputs[port]].constant->size);
  }
  const uint64_t limit = binding_limit(node);
  if (largest <= limit || largest / units > limit) return {node};
  auto step = static_cast<int64_t>(limit / (largest / units));
  if (step > 8) step -= step % 8;  // Such parts load in packs.

  std::vector<Node> nodes;
  Node concat{node.names, "ai.onnx.Concat", 0,
              {},         node.outputs,     {{"axis", static_cast<int64_t>(call->result_axis)}}};
  for (int64_t first = 0; first < units; first += step) {
    const Stretch stretch{first, std::min(first + step, units), units};
    Node& part = nodes.emplace_back(node);
    for (const size_t port : call->weight_ports)
      part.inputs[port] = cut(model, node.inputs[port], call->weights_axis, stretch);
    if (call->bias != kAbsent)
      part.inputs[call->bias_port.value()] = cut(model, call->bias, 0, stretch);
    set_channel_count(part, stretch.share_of(call->count));
    Facts result = model.facts(node.outputs[0]);
    result.shape[call->result_axis] = stretch.share_of(result.shape[call->result_axis]);
    part.outputs = {concat.inputs.emplace_back(model.add_value("part"))};
    model.values[part.outputs[0]].facts = std::move(result);
  }
  nodes.push_back(std::move(concat));
  return nodes;
}

}  // namespace

void split_weights(Model& model) {
  for (const Node& node : std::exchange(model.nodes, {})) {
    std::ranges::move(in_parts(model, node), std::back_inserter(model.nodes));
  }
}

}  // namespace wgk::graph
