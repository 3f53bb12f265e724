#include "graph/aliases.h"

#include "graph/analyse.h"
#include "graph/views.h"

namespace wgk::graph {
namespace {

constexpr uint64_t kSmallConstantBytes = 256;

std::string key_of(const Facts& facts) {
  std::string key;
  add_to_key(key, facts.dtype);
  runtime::add_shape(key, facts.shape);
  return key;
}

}  // namespace

ValueId Aliases::earliest(ValueId value) {
  if (const auto known = earliest_.find(value); known != earliest_.end()) return known->second;
  const ValueInfo& info = model_.values[value];
  if (!info.constant || !info.on_host || info.constant->size > kSmallConstantBytes) return value;
  std::string key = "constant" + key_of(*info.facts);
  info.constant->read([&](std::span<const std::byte> bytes) {
    key.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  });
  return earliest_[value] = by_meaning_.try_emplace(std::move(key), 1, value).first->second[0];
}

void Aliases::redirect(Node& node) {
  for (ValueId& input : node.inputs) {
    if (input != kAbsent) input = earliest(input);
  }
}

bool Aliases::changes_nothing(const Node& node) const {
  const ViewOp* view = find_view_op(node.op);
  const bool keeps_elements = (view != nullptr && view->reshape != nullptr) ||
                              node.op == "ai.onnx.Expand" || node.op == "ai.onnx.Cast" ||
                              (node.op == "ai.onnx.Concat" && node.inputs.size() == 1);
  if (!keeps_elements || node.outputs[0] == kAbsent) return false;
  const ValueInfo& from = model_.values[node.inputs[0]];
  const ValueInfo& to = model_.values[node.outputs[0]];
  // Equal symbols are equal sizes.
  return from.facts->dtype == to.facts->dtype && from.facts->shape == to.facts->shape &&
         (from.on_host || !to.on_host);
}

void Aliases::note(const Node& node) {
  // Whoever supplies a package expects each of its calls to run.
  if (node.call && !node.call->op->bundled) return;
  if (changes_nothing(node)) {
    earliest_[node.outputs[0]] = node.inputs[0];
    return;
  }
  if (model_.values[present(node.outputs).at(0)].constant) return;  // It is known by its contents.
  std::string key;
  add_to_key(key, node.op);
  add_to_key(key, node.on_host);
  add_to_key(key, node.inputs.size());
  for (const ValueId input : node.inputs) add_to_key(key, input);
  runtime::add_values(key, node.attributes);
  if (node.op == kSizesOp) {
    const Facts& sizes = model_.facts(node.outputs[0]);
    key += key_of(sizes);
    for (const Element& element : *sizes.elements) {
      const Symbol* symbol = std::get_if<Symbol>(&element);
      add_to_key(key, symbol != nullptr);
      add_to_key(key, symbol != nullptr ? symbol->size : std::get<int64_t>(element));
    }
  }
  for (const auto& [name, value] : node.host_inputs) {
    add_to_key(key, name);
    add_to_key(key, value);
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    add_to_key(key, node.outputs[i] == kAbsent);
    if (node.call) add_to_key(key, node.call->output_ports[i]);
  }
  if (node.call) runtime::add_values(key, node.call->args);
  const std::vector<ValueId>& first = by_meaning_.try_emplace(key, node.outputs).first->second;
  for (size_t i = 0; i < first.size(); ++i) {
    if (first[i] != node.outputs[i]) earliest_[node.outputs[i]] = first[i];
  }
}

}  // namespace wgk::graph
