#include <algorithm>
#include <map>

#include "graph/channels.h"
#include "graph/passes.h"
#include "graph/views.h"

namespace wgk::graph {
namespace {

/// So that each part of the result starts on 16 bytes.
constexpr int64_t kAlignment = 8;

/// By value: whether a view of it would cost its readers no more than a dense tensor does.
std::vector<bool> find_values_read_as_views(const Model& model) {
  std::vector<bool> as_view(model.values.size(), true);
  for (const ValueId output : model.outputs) as_view[output] = false;
  for (size_t i = model.nodes.size(); i-- > 0;) {
    const Node& node = model.nodes[i];
    const ViewOp* view = node.call ? nullptr : find_view_op(node.op);
    for (size_t port = 0; port < node.inputs.size() && !node.on_host; ++port) {
      const bool takes_views =
          node.call ? find_named(node.call->op->rules->views,
                                 node.call->op->manifest().ports[port].name) != nullptr
                    : view != nullptr && (view->restride != nullptr || as_view[node.outputs[0]]);
      if (node.inputs[port] != kAbsent && !takes_views) as_view[node.inputs[port]] = false;
    }
  }
  return as_view;
}

/// Equal for calls that can be one.
std::string family_of(const Model& model, const Node& node, const Weighted& call) {
  std::string key;
  add_to_key(key, node.op);
  add_to_key(key, node.inputs[0]);
  for (const size_t port : call.weight_ports) {
    Facts facts = model.facts(node.inputs[port]);
    facts.shape[call.weights_axis] /= call.count;
    add_to_key(key, port);
    add_to_key(key, facts.dtype);
    runtime::add_shape(key, facts.shape);
  }
  Node uncounted = node;
  set_channel_count(uncounted, 0);
  runtime::add_values(key, uncounted.attributes);
  return key;
}

/// Worked out whenever it is read, so that it holds no memory.
ValueId joined(Model& model, const std::vector<ValueId>& weights, size_t axis) {
  Facts whole = model.facts(weights[0]);
  whole.shape[axis] = 0;
  const auto rows = static_cast<size_t>(product_of(std::span(whole.shape).first(axis)));
  Constant result;
  std::vector<std::shared_ptr<const Constant>> parts;
  for (const ValueId part : weights) {
    whole.shape[axis] += model.facts(part).shape[axis];
    result.size += parts.emplace_back(model.values[part].constant)->size;
    result.borrowed |= parts.back()->borrowed;
  }
  result.read = [parts, rows, size = result.size](const Constant::Reader& use) {
    std::vector<std::byte> all(size);
    size_t start = 0;
    for (const auto& part : parts) {
      const size_t width = part->size / rows;
      part->read([&](std::span<const std::byte> bytes) {
        for (size_t row = 0; row < rows; ++row) {
          std::ranges::copy(bytes.subspan(row * width, width), &all[row * (size / rows) + start]);
        }
      });
      start += width;
    }
    use(all);
  };
  return model.add_constant(model.values[weights[0]].name, whole.dtype, whole.shape,
                            std::make_shared<const Constant>(std::move(result)));
}

class Merger {
 public:
  explicit Merger(Model& model) : model_(model) {}

  /// The first sibling becomes the one call. Gives the Split that follows it.
  Node merge(const std::vector<Node*>& siblings) {
    Node merged = *siblings[0];
    const Weighted first = Weighted::of(model_, merged).value();
    Node split{merged.names, "ai.onnx.Split", 0, {model_.add_value("merged")}};
    std::map<size_t, std::vector<ValueId>> weights;  // By port.
    std::vector<double> biases;
    Shape counts;
    merged.names.clear();
    for (Node* sibling : siblings) {
      const Weighted call = Weighted::of(model_, *sibling).value();
      for (const size_t port : call.weight_ports) weights[port].push_back(sibling->inputs[port]);
      counts.push_back(call.count);
      std::ranges::copy(call.biases(model_), std::back_inserter(biases));
      std::ranges::copy(sibling->names, std::back_inserter(merged.names));
      split.outputs.push_back(std::exchange(*sibling, {}).outputs[0]);
    }
    for (const auto& [port, parts] : weights) {
      // Some models use one layer's weights in every layer.
      const auto [entry, is_new] = joined_.try_emplace(parts);
      if (is_new) entry->second = joined(model_, parts, first.weights_axis);
      merged.inputs[port] = entry->second;
    }
    set_channel_count(merged, std::ssize(biases));
    if (std::ranges::any_of(biases, std::identity()))
      first.set_biases(model_, merged, biases);
    else
      merged.inputs[first.bias_port.value()] = kAbsent;
    Facts& result = model_.values[split.inputs[0]].facts.emplace(model_.facts(merged.outputs[0]));
    result.shape.back() = std::ssize(biases);
    merged.outputs = split.inputs;
    merged.parts.clear();
    split.attributes = {{"axis", -1}, {"split", counts}};
    *siblings[0] = std::move(merged);
    return split;
  }

 private:
  Model& model_;
  std::map<std::vector<ValueId>, ValueId> joined_;
};

}  // namespace

void merge_siblings(Model& model) {
  const std::vector<bool> as_view = find_values_read_as_views(model);
  std::map<std::string, std::vector<Node*>> families;
  for (Node& node : model.nodes) {
    const auto call = Weighted::of(model, node);
    if (call && call->bias_port && as_view[node.outputs[0]] && call->count % kAlignment == 0 &&
        call->result_axis + 1 == model.facts(node.outputs[0]).shape.size()) {
      families[family_of(model, node, *call)].push_back(&node);
    }
  }
  Merger merger(model);
  std::map<const Node*, Node> splits;
  for (const auto& [key, siblings] : families) {
    uint64_t bytes = 0;
    for (const Node* sibling : siblings) {
      for (const ValueId input : present(sibling->inputs))
        bytes += model.values[input].constant ? model.values[input].constant->size : 0;
    }
    if (siblings.size() > 1 && bytes <= binding_limit(*siblings[0]))
      splits[siblings[0]] = merger.merge(siblings);
  }
  std::vector<Node> nodes;
  for (Node& node : model.nodes) {
    const auto split = splits.find(&node);
    if (!node.op.empty()) nodes.push_back(std::move(node));
    if (split != splits.end()) nodes.push_back(std::move(split->second));
  }
  model.nodes = std::move(nodes);
}

}  // namespace wgk::graph
