#include "graph/lower.h"

#include <algorithm>

#include "base/fail.h"
#include "graph/match.h"

namespace wgk::graph {
namespace {

/// The opsets at which an op of ONNX's own changed its inputs, attributes or meaning.
std::vector<int64_t> changes_of(const std::string& op_id) {
  constexpr const char* kPath = "common/onnx-changes.json";
  static const Json table = Json::parse(package::common_part(kPath).value(), kPath);
  const Json* changes = table.find(onnx_name(op_id));
  return changes != nullptr ? changes->integers() : std::vector<int64_t>();
}

/// In which the op means what the package was written for.
OpsetRange opsets_of(const Op& op) {
  if (op.rules->opsets) return *op.rules->opsets;
  const Json& manifest = op.state().package().documents().manifest;
  const Json* stated = manifest.find("sinceVersion");
  const bool has_version = stated != nullptr && stated->is_number();
  const int since = has_version ? static_cast<int>(std::clamp(stated->number(), 1.0, 1e6)) : 0;
  if (op.manifest().domain != "ai.onnx") return {since};
  OpsetRange range;
  for (const int64_t change : changes_of(op.manifest().op_id())) {
    if (!has_version || change <= since) {
      range.first = static_cast<int>(change);
    } else {
      range.last = std::min(range.last, static_cast<int>(change) - 1);
    }
  }
  return range;
}

/// The ports for a node's inputs or outputs, or nothing for one that the package lacks. They go by
/// ONNX's names where the importer knows those, and else by order, as do the further operands of a
/// variadic parameter.
std::vector<std::optional<size_t>> ports_for(const package::Manifest& manifest, bool inputs,
                                             size_t count, const std::vector<std::string>& names) {
  std::vector<std::optional<size_t>> found(count);
  const auto& ports = manifest.ports;
  auto next = ports.begin();
  for (size_t i = 0; i < count; ++i) {
    const bool by_name = i < names.size();
    const auto port = std::find_if(by_name ? ports.begin() : next, ports.end(), [&](auto& each) {
      return (inputs ? each.is_input : each.is_output) && (!by_name || each.onnx_name == names[i]);
    });
    next = port == ports.end() ? port : port + 1;
    if (port != ports.end()) found[i] = port - ports.begin();
  }
  return found;
}

std::string parameter_name(const std::vector<std::string>& names, size_t position) {
  return position < names.size() ? names[position] : std::to_string(position);
}

Node call_namesake(const Node& node, const std::shared_ptr<const Op>& op, const Model& model) {
  Node call = new_call(op, node.names, node.attributes);
  std::erase_if(call.attributes, [&](const auto& attribute) {
    return std::ranges::count(op->rules->ignored_attributes, attribute.name) > 0;
  });
  const auto inputs = ports_for(op->manifest(), true, node.inputs.size(), node.input_names);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string name = parameter_name(node.input_names, i);
    if (inputs[i]) {
      call.inputs[*inputs[i]] = node.inputs[i];
    } else if (node.inputs[i] != kAbsent &&
               !pass_as_value(call, name, model.values[node.inputs[i]])) {
      fail<RequestError>("the package has no input {}", name);
    }
  }
  const auto outputs = ports_for(op->manifest(), false, node.outputs.size(), node.output_names);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (node.outputs[i] == kAbsent) continue;
    if (!outputs[i]) {
      fail<RequestError>("the package has no output {}", parameter_name(node.output_names, i));
    }
    bind_output(call, op->manifest().ports[*outputs[i]].name, node.outputs[i]);
  }
  return call;
}

}  // namespace

Node lower(const Node& node, Model& model, Catalog& catalog) {
  const auto namesake = catalog.find(node.op);
  const OpsetRange opsets = namesake ? opsets_of(*namesake) : OpsetRange();
  if (namesake && opsets.contains(node.opset)) return call_namesake(node, namesake, model);
  std::string serves_some;
  for (const Catalog::OwnedRule& rule : catalog.rules_ending_in(node.op)) {
    if (rule.second->nodes.size() > 1) continue;
    if (auto found = match(rule, node, {}, model, catalog)) return std::move(found->call);
    serves_some = rule.first;
  }
  if (namesake) {
    const bool older = node.opset < opsets.first;
    fail<RequestError>("it is of opset {}, and the op was different {} opset {}", node.opset,
                       older ? "before" : "after", older ? opsets.first : opsets.last);
  }
  if (serves_some.empty()) throw RequestError(kNoPackage);
  fail<RequestError>("{}, and {} serves only other forms of it", kNoPackage, serves_some);
}

}  // namespace wgk::graph
