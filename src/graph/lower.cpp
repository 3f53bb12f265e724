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

/// The package's names for a node's inputs or outputs: those that its rules list, or else its
/// ports'. Ports go by ONNX's names where the importer knows those, and else by order, as do the
/// further operands of a variadic parameter. One with no port keeps ONNX's name, or its number.
std::vector<std::string> names_for(const package::Manifest& manifest, bool inputs, size_t count,
                                   const std::vector<std::string>& onnx_names,
                                   const std::vector<std::string>& listed) {
  std::vector<std::string> names(listed.begin(),
                                 listed.begin() + std::min<ptrdiff_t>(std::ssize(listed), count));
  const auto& ports = manifest.ports;
  auto next = listed.empty() ? ports.begin() : ports.end();
  for (size_t i = names.size(); i < count; ++i) {
    const bool by_name = i < onnx_names.size();
    const auto port = std::find_if(by_name ? ports.begin() : next, ports.end(), [&](auto& each) {
      return (inputs ? each.is_input : each.is_output) &&
             (!by_name || each.onnx_name == onnx_names[i]);
    });
    next = port == ports.end() ? port : port + 1;
    names.push_back(port != ports.end() ? port->name : by_name ? onnx_names[i] : std::to_string(i));
  }
  return names;
}

Node call_namesake(const Node& node, const std::shared_ptr<const Op>& op, const Model& model) {
  Node call = new_call(op, node.names, node.attributes);
  std::erase_if(call.attributes, [&](const auto& attribute) {
    return std::ranges::count(op->rules->ignored_attributes, attribute.name) > 0;
  });
  const Rules& rules = *op->rules;
  const auto inputs =
      names_for(op->manifest(), true, node.inputs.size(), node.input_names, rules.inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (node.inputs[i] == kAbsent || pass_operand(call, inputs[i], node.inputs[i], model)) continue;
    fail<RequestError>("the package has no input {}", inputs[i].substr(0, inputs[i].find('!')));
  }
  const auto outputs =
      names_for(op->manifest(), false, node.outputs.size(), node.output_names, rules.outputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (node.outputs[i] == kAbsent) continue;
    if (!op->manifest().find_port(outputs[i]))
      fail<RequestError>("the package has no output {}", outputs[i]);
    bind_output(call, outputs[i], node.outputs[i]);
  }
  return call;
}

}  // namespace

std::vector<ValueId> host_operands(const Node& node, Catalog& catalog) {
  std::vector<ValueId> found;
  const auto add = [&](const Op& op, const std::vector<std::string>& names) {
    for (size_t i = 0; i < std::min(names.size(), node.inputs.size()); ++i) {
      if (takes_value(op.manifest(), names[i])) found.push_back(node.inputs[i]);
    }
  };
  const auto namesake = catalog.find(node.op);
  if (namesake && opsets_of(*namesake).contains(node.opset)) {
    add(*namesake, namesake->rules->inputs);
    return present(found);
  }
  for (const auto& [owner, rule] : catalog.rules_ending_in(node.op)) {
    if (rule->nodes.size() == 1 && rule->opsets.contains(node.opset))
      add(*catalog.find(owner), rule->nodes[0].inputs);
  }
  return present(found);
}

Node lower(const Node& node, Model& model, Catalog& catalog) {
  const auto namesake = catalog.find(node.op);
  const OpsetRange opsets = namesake ? opsets_of(*namesake) : OpsetRange();
  const bool serves = namesake && opsets.contains(node.opset);
  std::string serves_some;
  for (const Catalog::OwnedRule& rule : catalog.rules_ending_in(node.op)) {
    const bool goes_first = catalog.has_extra(rule.first) && !catalog.has_extra(node.op);
    if (rule.second->nodes.size() > 1 || (serves && !goes_first)) continue;
    if (auto found = match(rule, node, {}, model, catalog)) return std::move(found->call);
    serves_some = rule.first;
  }
  if (serves) return call_namesake(node, namesake, model);
  if (namesake) {
    const bool older = node.opset < opsets.first;
    fail<RequestError>("it is of opset {}, and the op was different {} opset {}", node.opset,
                       older ? "before" : "after", older ? opsets.first : opsets.last);
  }
  if (serves_some.empty()) throw RequestError(kNoPackage);
  fail<RequestError>("{}, and {} serves only other forms of it", kNoPackage, serves_some);
}

}  // namespace wgk::graph
