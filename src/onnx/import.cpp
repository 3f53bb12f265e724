#include "onnx/import.h"

#include <algorithm>
#include <protozero/exception.hpp>
#include <queue>
#include <unordered_map>

#include "base/dtypes.h"
#include "base/fail.h"
#include "base/json.h"
#include "base/text.h"

namespace wgk::onnx {
namespace {

using graph::kAbsent;
using graph::ValueId;

// Of the model with its functions spelled out.
constexpr size_t kMostNodes = 1 << 16;
constexpr size_t kMostValues = 1 << 18;
constexpr size_t kMostOperands = 4096;
constexpr size_t kDeepestCall = 64;
constexpr uint64_t kMostNodeBytes = 256 << 20;

/// Text from the file, made safe for messages and for other languages' strings.
std::string printable(Text text) {
  const std::string quoted = json_quote(text);
  return quoted.find('\\') == std::string::npos ? quoted.substr(1, quoted.size() - 2) : quoted;
}

Text plain_domain(Text domain) { return domain.empty() ? "ai.onnx" : domain; }

std::string function_key(Text domain, Text name, Text overload) {
  return fmt::format("{}:{}:{}", plain_domain(domain), name, overload);
}

/// Exporters do not all keep to the rule that a node comes after those that it reads from.
void sort_nodes(graph::Model& model, std::vector<bool> defined) {
  std::vector<std::vector<size_t>> readers(model.values.size());
  std::vector<size_t> waiting(model.nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    for (const ValueId input : graph::present(model.nodes[i].inputs)) {
      if (defined[input]) continue;
      readers[input].push_back(i);
      ++waiting[i];
    }
    if (waiting[i] == 0) ready.push(i);
  }
  std::vector<graph::Node> sorted;
  while (!ready.empty()) {
    const graph::Node& node = sorted.emplace_back(std::move(model.nodes[ready.top()]));
    ready.pop();
    for (const ValueId output : graph::present(node.outputs)) {
      if (defined[output]) fail<RequestError>("{} is defined twice", model.values[output].name);
      defined[output] = true;
      for (const size_t reader : readers[output]) {
        if (--waiting[reader] == 0) ready.push(reader);
      }
    }
  }
  for (size_t value = 0; value < defined.size(); ++value) {
    if (defined[value] || (readers[value].empty() && std::ranges::count(model.outputs, value) == 0))
      continue;
    fail<RequestError>("{} is used, but nothing gives it or it depends on itself",
                       model.values[value].name);
  }
  model.nodes = std::move(sorted);
}

class Importer {
 public:
  Importer(const std::shared_ptr<const File>& file, Surroundings surroundings)
      : tensors_(file, std::move(surroundings)), proto_(ModelProto::parse(file->bytes())) {}

  Imported run() && {
    if (!proto_.graph) throw RequestError("it is not an ONNX model: it has no graph");
    const GraphProto graph = GraphProto::parse(*proto_.graph);
    if (graph.has_sparse_initializers) throw RequestError("wgk does not read sparse initializers");
    for (const Text bytes : proto_.functions) {
      FunctionProto function = FunctionProto::parse(bytes);
      spend(bytes.size() + sizeof function);
      functions_[function_key(function.domain, function.name, function.overload)] =
          std::move(function);
    }
    Scope scope{.opsets = &proto_.opsets};
    for (const Text bytes : graph.initializers) {
      const TensorProto tensor = TensorProto::parse(bytes);
      count_value();
      scope.values[tensor.name] = tensors_.add(tensor, printable(tensor.name), model_);
    }
    for (const Text bytes : graph.inputs) {
      const ValueInfoProto info = ValueInfoProto::parse(bytes);
      if (!scope.values.contains(info.name)) model_.inputs.push_back(declare_port(info, scope));
    }
    const size_t given = model_.values.size();
    for (const Text bytes : graph.value_infos) {
      const ValueInfoProto info = ValueInfoProto::parse(bytes);
      if (!scope.values.contains(info.name)) declare(info, scope, true);
    }
    for (const Text bytes : graph.outputs) {
      model_.outputs.push_back(declare_port(ValueInfoProto::parse(bytes), scope));
    }
    if (model_.outputs.empty()) throw RequestError("its graph has no output");
    for (const Text bytes : graph.nodes) add_node(bytes, scope);

    std::vector<bool> defined(model_.values.size());
    std::fill_n(defined.begin(), given, true);
    sort_nodes(model_, std::move(defined));
    return {std::move(model_), std::move(size_names_)};
  }

 private:
  /// The graph, or one call of a function.
  struct Scope {
    const Opsets* opsets = nullptr;
    std::string prefix;
    size_t depth = 0;
    std::unordered_map<Text, ValueId> values;
    std::unordered_map<Text, Text> attributes;  // By name, the message.
  };

  void spend(uint64_t bytes) {
    spent_ += bytes;
    if (spent_ > kMostNodeBytes) {
      fail<RequestError>("its nodes take more than the limit of {}", bytes_text(kMostNodeBytes));
    }
  }

  void count_value() const {
    if (model_.values.size() >= kMostValues) {
      fail<RequestError>("it has more than the limit of {} values", kMostValues);
    }
  }

  ValueId value_named(Text name, Scope& scope) {
    if (name.empty()) return kAbsent;
    const auto [entry, is_new] = scope.values.try_emplace(name);
    if (!is_new) return entry->second;
    count_value();
    spend(scope.prefix.size() + name.size());
    return entry->second = model_.add_value(scope.prefix + printable(name));
  }

  ValueId declare(const ValueInfoProto& info, Scope& scope, bool is_hint) {
    const ValueId value = value_named(info.name, scope);
    if (value == kAbsent) throw RequestError("one of its values has no name");
    graph::ValueInfo& known = model_.values[value];
    const bool is_settled = known.constant || (known.declared.dtype && !known.declared.is_hint);
    if (is_settled || !info.has_type) return value;
    const auto dtype = dtype_from_onnx(info.elem_type);
    known.declared = {dtype, info.shape, !dtype && (!is_hint || info.elem_type != 0), is_hint};
    return value;
  }

  ValueId declare_port(const ValueInfoProto& info, Scope& scope) {
    if (size_names_.size() == kMostOperands) {
      fail<RequestError>("it has more than the limit of {} inputs and outputs", kMostOperands);
    }
    auto& names = size_names_.emplace_back(info.size_names.size());
    std::ranges::transform(info.size_names, names.begin(), printable);
    return declare(info, scope, false);
  }

  /// By name, the message of each attribute that the node has, with references followed.
  std::vector<std::pair<Text, AttributeProto>> attributes_of(const NodeProto& node,
                                                             const Scope& scope,
                                                             std::vector<Text>* messages) {
    std::vector<std::pair<Text, AttributeProto>> attributes;
    for (Text bytes : node.attributes) {
      AttributeProto attribute = AttributeProto::parse(bytes);
      const Text name = attribute.name;
      if (!attribute.reference.empty()) {
        const auto given = scope.attributes.find(attribute.reference);
        if (given == scope.attributes.end()) continue;
        attribute = AttributeProto::parse(bytes = given->second);
      }
      // A tensor or a graph stays in the file. Anything else may take forty bytes for each of its
      // own.
      spend(sizeof attribute +
            (attribute.tensor || attribute.graph ? 0 : sizeof(Value) * bytes.size()));
      attributes.emplace_back(name, std::move(attribute));
      if (messages != nullptr) messages->push_back(bytes);
    }
    return attributes;
  }

  void add_node(Text bytes, Scope& scope) {
    const NodeProto proto = NodeProto::parse(bytes);
    if (++nodes_ > kMostNodes)
      fail<RequestError>("it has more than the limit of {} nodes", kMostNodes);
    const Text own_name =
        !proto.name.empty() || proto.outputs.empty() ? proto.name : proto.outputs[0];
    graph::Node node{{scope.prefix + printable(own_name)},
                     printable(fmt::format("{}.{}", plain_domain(proto.domain), proto.op_type))};
    if (std::max({proto.inputs.size(), proto.outputs.size(), proto.attributes.size()}) >
        kMostOperands) {
      fail<RequestError>("the node {} has more than the limit of {} operands", node.names[0],
                         kMostOperands);
    }
    spend(node.names[0].size() + node.op.size() +
          sizeof(Text) * (proto.inputs.size() + proto.outputs.size()));
    for (const Text name : proto.inputs) node.inputs.push_back(value_named(name, scope));
    for (const Text name : proto.outputs) node.outputs.push_back(value_named(name, scope));
    const auto function =
        functions_.find(function_key(proto.domain, proto.op_type, proto.overload));
    if (function != functions_.end()) return call(function->second, proto, node, scope);

    node.opset = opset_of(proto.domain, scope);
    for (auto& [name, attribute] : attributes_of(proto, scope, nullptr)) {
      if (attribute.value) {
        node.attributes.push_back({printable(name), std::move(*attribute.value)});
      } else if (attribute.tensor) {
        node.tensor_attributes.push_back(
            {printable(name), tensor_attribute(*attribute.tensor, node)});
      } else {
        node.obstacle = fmt::format("its attribute {} is a graph or the like", printable(name));
        if (attribute.graph) add_constant_outputs(*attribute.graph, printable(name), node);
      }
    }
    model_.nodes.push_back(std::move(node));
  }

  /// Those outputs of a subgraph that are Constant nodes become tensor attributes of its name.
  void add_constant_outputs(Text message, const std::string& name, graph::Node& node) {
    spend(message.size() / 16);  // A function may hold it, and be called often.
    const GraphProto graph = GraphProto::parse(message);
    if (graph.nodes.size() != graph.outputs.size()) return;
    for (size_t i = 0; i < graph.nodes.size(); ++i) {
      const NodeProto inner = NodeProto::parse(graph.nodes[i]);
      if (inner.op_type != "Constant" || inner.attributes.size() != 1 ||
          inner.outputs != std::vector{ValueInfoProto::parse(graph.outputs[i]).name})
        return;
      count_value();
      if (const auto tensor = AttributeProto::parse(inner.attributes[0]).tensor)
        node.tensor_attributes.push_back({name, tensor_attribute(*tensor, node)});
    }
  }

  /// Each call of a function finds the same one.
  ValueId tensor_attribute(Text message, const graph::Node& node) {
    const auto [entry, is_new] = tensor_attributes_.try_emplace(message.data());
    if (is_new) entry->second = tensors_.add(TensorProto::parse(message), node.names[0], model_);
    return entry->second;
  }

  int opset_of(Text domain, const Scope& scope) const {
    for (const Opsets* opsets : {scope.opsets, &proto_.opsets}) {
      for (const auto& [imported, version] : *opsets) {
        if (plain_domain(imported) != plain_domain(domain)) continue;
        if (plain_domain(domain) == "ai.onnx" && version < kOldestOpset) {
          fail<RequestError>(
              "it is of opset {}, and wgk reads {} and later; onnx.version_converter upgrades it",
              version, kOldestOpset);
        }
        return static_cast<int>(std::clamp<int64_t>(version, 0, INT32_MAX));
      }
    }
    fail<RequestError>("it imports no opset of the domain {}", printable(plain_domain(domain)));
  }

  void call(const FunctionProto& function, const NodeProto& proto, const graph::Node& node,
            const Scope& outer) {
    if (outer.depth == kDeepestCall) {
      fail<RequestError>("its functions call themselves, or nest past the limit of {}",
                         kDeepestCall);
    }
    if (node.inputs.size() > function.inputs.size() ||
        node.outputs.size() > function.outputs.size()) {
      fail<RequestError>("the node {} has more inputs or outputs than its function", node.names[0]);
    }
    spend(64 * (function.inputs.size() + function.defaults.size()));
    Scope scope{&function.opsets, node.names[0] + "/", outer.depth + 1};
    for (size_t i = 0; i < function.inputs.size(); ++i) {
      scope.values[function.inputs[i]] = i < node.inputs.size() ? node.inputs[i] : kAbsent;
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] == kAbsent) continue;
      const auto [entry, is_new] = scope.values.try_emplace(function.outputs[i], node.outputs[i]);
      // It gives one of its inputs, or one value twice.
      if (!is_new)
        model_.nodes.push_back(
            {node.names, "ai.onnx.Identity", 1, {entry->second}, {node.outputs[i]}});
    }
    for (const Text bytes : function.defaults) {
      spend(bytes.size());
      scope.attributes[AttributeProto::parse(bytes).name] = bytes;
    }
    std::vector<Text> messages;
    const auto attributes = attributes_of(proto, outer, &messages);
    for (size_t i = 0; i < messages.size(); ++i)
      scope.attributes[attributes[i].first] = messages[i];
    for (const Text bytes : function.nodes) add_node(bytes, scope);
  }

  TensorReader tensors_;
  const ModelProto proto_;
  std::unordered_map<std::string, FunctionProto> functions_;
  std::unordered_map<const char*, ValueId> tensor_attributes_;
  graph::Model model_;
  std::vector<std::vector<std::string>> size_names_;
  size_t nodes_ = 0;
  uint64_t spent_ = 0;
};

}  // namespace

Imported import_model(const std::shared_ptr<const File>& file, Surroundings surroundings,
                      const std::string& label) {
  try {
    return Importer(file, std::move(surroundings)).run();
  } catch (const protozero::exception& error) {
    if (file->bytes().starts_with("version https://git-lfs")) {
      fail<FileError>("{} is only a pointer of Git LFS; `git lfs pull` fetches the model", label);
    }
    fail<FileError>("{} is not an ONNX model, or is damaged or cut short ({})", label,
                    error.what());
  } catch (const RequestError& error) {
    fail<FileError>("{}: {}", label, error.what());
  }
}

}  // namespace wgk::onnx
