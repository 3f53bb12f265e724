#include "graph/analyse.h"

#include <algorithm>

#include "base/dtypes.h"
#include "base/fail.h"
#include "base/text.h"
#include "graph/aliases.h"
#include "graph/arithmetic.h"
#include "graph/calls.h"
#include "graph/chain.h"
#include "graph/host_work.h"
#include "graph/lower.h"
#include "graph/views.h"

namespace wgk::graph {
namespace {

/// A constant for what an attribute of Constant or ConstantOfShape holds.
ValueId attribute_constant(const Node& node, Model& model) {
  if (const ValueId* tensor = find_named(node.tensor_attributes, "value")) return *tensor;
  const Value zero = 0;
  const bool given = !node.attributes.empty();
  const std::string name = given ? node.attributes[0].name : "value_float";
  const Value& value = given ? node.attributes[0].value : zero;
  const DType dtype = name.starts_with("value_int") ? DType::Int64 : DType::Float32;
  const auto* list = std::get_if<Value::List>(&value.data());
  Elements elements;
  for (const Value& item : list != nullptr ? std::span(*list) : std::span(&value, 1)) {
    const double* number = std::get_if<double>(&item.data());
    if (number == nullptr) fail<RequestError>("its {} is not a number", name);
    elements.push_back(converted(*number, dtype));
  }
  return model.add_constant(name, dtype, list != nullptr ? Shape{std::ssize(elements)} : Shape(),
                            Constant::of(bytes_of(dtype, elements)));
}

/// Constant is an Identity, and ConstantOfShape an Expand, of the attribute.
void spell_out_constants(Node& node, Model& model) {
  const bool fills = node.op == "ai.onnx.ConstantOfShape";
  if (!fills && node.op != "ai.onnx.Constant") return;
  ValueId value = attribute_constant(node, model);
  if (const ValueInfo one = model.values[value]; fills && one.facts) {
    if (product_of(one.facts->shape) != 1) throw RequestError("its value must have one element");
    value = model.add_constant(one.name, one.facts->dtype, {}, one.constant);
  }
  node.op = fills ? "ai.onnx.Expand" : "ai.onnx.Identity";
  node.inputs.insert(node.inputs.begin(), value);
  node.attributes.clear();
  node.tensor_attributes.clear();
}

void spell_out_cast_like(Node& node, const Model& model) {
  if (node.op != "ai.onnx.CastLike" || present(node.inputs).size() != 2) return;
  const auto& like = model.values[node.inputs.back()].facts;
  if (!like) return;
  node.op = "ai.onnx.Cast";
  node.inputs.pop_back();
  node.attributes.push_back({"to", onnx_code(like->dtype)});
}

/// A package's errors start with its name, which is news only if it is not the node's op.
std::string reason_of(const RequestError& error, const Node& node) {
  const std::string text = error.what();
  const std::string prefix = fmt::format("{}: ", onnx_name(node.op));
  return text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}

class Analysis {
 public:
  Analysis(Model& model, Catalog& catalog) : model_(model), catalog_(catalog), aliases_(model) {}

  std::vector<Refusal> run() && {
    needed_ = find_values_that_the_host_needs(model_, catalog_);
    for (const ValueId input : model_.inputs) {
      take_as_declared(input);
      note_sizes_of(input);
    }
    for (size_t i = 0; i < model_.nodes.size(); ++i) {
      Node node = model_.nodes[i];
      try {
        if (settle(node, i)) model_.nodes[i] = std::move(node);
      } catch (const RequestError& error) {
        refusals_.push_back({i, reason_of(error, model_.nodes[i])});
      }
      if (refusals_.empty() || refusals_.back().node != i) continue;
      for (const ValueId output : present(model_.nodes[i].outputs)) {
        take_as_declared(output);
        // So that arithmetic on a shape is not blamed for what is unknown about it.
        model_.values[output].on_host |=
            !model_.values[output].facts && host_can_do(model_.nodes[i], model_);
      }
    }
    return std::move(refusals_);
  }

 private:
  /// For what comes from outside: an input, or the output of a node that runs elsewhere.
  void take_as_declared(ValueId value) {
    ValueInfo& info = model_.values[value];
    info.facts.reset();
    info.on_host = needed_[value];
    const auto& [dtype, shape, foreign, is_hint] = info.declared;
    if (!dtype || !shape || shape->size() > kMostAxes) return;
    Facts facts{*dtype, *shape};
    check_shape(facts.shape);
    if (info.on_host && has_at_most(facts, kSmallTensor)) {
      facts.elements = std::make_shared<const Elements>(element_count(facts.shape), Symbol());
    }
    info.facts = with_named_symbols(std::move(facts));
  }

  Facts with_named_symbols(Facts facts) {
    for (int64_t& size : facts.shape) {
      if (size == kAnySize) size = --last_symbol_;
    }
    if (!facts.elements || !has_symbols(*facts.elements)) return facts;
    Elements elements = *facts.elements;
    for (Element& element : elements) {
      const Symbol* symbol = std::get_if<Symbol>(&element);
      if (symbol != nullptr && symbol->is_new_size) element = Symbol{--last_symbol_};
    }
    facts.elements = std::make_shared<const Elements>(std::move(elements));
    return facts;
  }

  bool is_structural(const Node& node) const {
    return (find_view_op(node.op) != nullptr || node.op == "ai.onnx.Concat") &&
           !catalog_.has_extra(node.op);
  }

  /// False if it has noted a refusal.
  bool settle(Node& node, size_t index) {
    spell_out_constants(node, model_);
    spell_out_cast_like(node, model_);
    aliases_.redirect(node);
    const bool for_host = host_can_do(node, model_);
    const auto& rules = catalog_.rules_ending_in(node.op);
    const bool has_rule =
        std::ranges::any_of(rules, [](auto& r) { return r.second->nodes.size() == 1; });
    if (!for_host && !is_structural(node) && !catalog_.has(node.op) && !has_rule) {
      throw RequestError(kNoPackage);
    }
    if (present(node.outputs).empty()) throw RequestError("it has no output");
    if (!node.obstacle.empty()) throw RequestError(node.obstacle);
    if (!node.tensor_attributes.empty()) {
      fail<RequestError>("its attribute {} is a tensor", node.tensor_attributes[0].name);
    }
    for (const auto* values : {&node.inputs, &node.outputs}) {
      for (const ValueId value : present(*values)) {
        if (!model_.values[value].declared.foreign && passes_nibbles(node, value)) continue;
        fail<RequestError>("{} is not a tensor of a type that wgk has", model_.values[value].name);
      }
    }
    for (const ValueId input : present(node.inputs)) {
      if (model_.values[input].facts) continue;
      const bool doubtful =
          !for_host && !is_structural(node) && !catalog_.has(node.op) &&
          std::ranges::none_of(rules, [](auto& r) { return r.second->when.empty(); });
      refusals_.push_back(
          {index,
           doubtful
               ? fmt::format("{}; {} serves some forms of it", kNoPackage, rules[0].first)
               : fmt::format("the rank of its input {} is not known", model_.values[input].name),
           !doubtful});
      return false;
    }
    if (selects_one(node) && !(for_host && should_be_on_host(node))) node.op = kSelectOp;
    if (for_host && (!(is_structural(node) || catalog_.has(node.op)) || should_be_on_host(node))) {
      node.on_host = true;
      evaluate(node);
      reduce_to_sizes(node);
    } else if (is_structural(node)) {
      evaluate(node);
      const ViewOp* view = find_view_op(node.op);
      const size_t rank = model_.facts(present(node.outputs).at(0)).shape.size();
      if ((view == nullptr || view->restride != nullptr) && rank > kMostChainAxes) {
        fail<RequestError>("wgk moves tensors of up to {} axes, got {}", kMostChainAxes, rank);
      }
    } else {
      node = lower(node, model_, catalog_);
      outline(node);
    }
    aliases_.note(node);
    return true;
  }

  /// A 4-bit constant can go only to a package with the attribute `nibbles`, which gets its type.
  bool passes_nibbles(Node& node, ValueId value) {
    const std::string type(model_.values[value].nibbles);
    if (type.empty()) return true;
    const auto op = catalog_.find(node.op);
    if (!op || !takes_value(op->manifest(), "nibbles")) return false;
    if (find_named(node.attributes, "nibbles") == nullptr)
      node.attributes.push_back({"nibbles", type});
    return true;
  }

  bool selects_one(const Node& node) const {
    if (node.op != "ai.onnx.Gather" || catalog_.has_extra(node.op) ||
        present(node.inputs).size() != 2)
      return false;
    const ValueInfo& index = model_.values[node.inputs.back()];
    return index.on_host && product_of(index.facts->shape) == 1 &&
           model_.facts(node.inputs[0]).shape.size() <= kMostChainAxes;
  }

  bool should_be_on_host(const Node& node) {
    const auto is_needed = [&](ValueId output) -> bool { return needed_[output]; };
    if (std::ranges::any_of(present(node.outputs), is_needed)) return true;
    for (size_t i = 1; i < node.inputs.size() && find_view_op(node.op) != nullptr; ++i) {
      if (node.inputs[i] != kAbsent) load_elements(model_.values[node.inputs[i]]);
    }
    return host_is_better(node, model_);
  }

  void note_sizes_of(ValueId value) {
    if (!model_.values[value].facts) return;
    for (const int64_t size : model_.facts(value).shape) {
      if (size < 0) first_with_size_.try_emplace(size, value);
    }
  }

  /// Most arithmetic on shapes only picks sizes out. Those are then looked up where they were first
  /// seen, which leaves little for a run to do, and no later value with a reader that bars a
  /// fusion.
  void reduce_to_sizes(Node& node) {
    if (reads_only_shape(node.op)) note_sizes_of(node.inputs[0]);
    if (node.outputs.size() != 1) return;
    const ValueInfo& result = model_.values[node.outputs[0]];
    if (result.constant || !result.facts->elements || result.facts->dtype != DType::Int64) return;
    std::vector<ValueId> sources;
    for (const Element& element : *result.facts->elements) {
      const Symbol* symbol = std::get_if<Symbol>(&element);
      if (symbol == nullptr) continue;
      const auto source = first_with_size_.find(symbol->size);
      if (source == first_with_size_.end()) return;
      if (std::ranges::count(sources, source->second) == 0) sources.push_back(source->second);
    }
    node = {node.names, kSizesOp, 0, std::move(sources), node.outputs};
    node.on_host = true;
  }

  void evaluate(const Node& node) {
    std::vector<Facts> inputs(node.inputs.size());
    std::vector<const Facts*> given(node.inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (node.inputs[i] == kAbsent) continue;
      ValueInfo& info = model_.values[node.inputs[i]];
      const bool read = node.on_host ? !reads_only_shape(node.op) : i > 0 && find_view_op(node.op);
      if (read && !info.on_host) {
        fail<RequestError>("it needs the contents of {}, which the GPU computes", info.name);
      }
      if (read) load_elements(info);
      given[i] = &(inputs[i] = *info.facts);
      if (!read) inputs[i].elements = nullptr;
    }
    std::vector<Facts> results = evaluate_on_host({node, given});
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] == kAbsent) continue;
      if (i >= results.size()) fail<RequestError>("wgk does not give its output {}", i);
      if (results[i].elements) spend(results[i].elements->size());
      set_facts(node.outputs[i], std::move(results[i]));
      ValueInfo& output = model_.values[node.outputs[i]];
      output.on_host = node.on_host;
      const ViewOp* view = find_view_op(node.op);
      const auto& elements = output.facts->elements;
      if (elements && !has_symbols(*elements)) {
        output.constant = Constant::of(bytes_of(output.facts->dtype, *elements));
      } else if (view != nullptr && view->reshape != nullptr && is_fixed(output.facts->shape) &&
                 model_.values[node.inputs[0]].constant) {
        output.constant = model_.values[node.inputs[0]].constant;
        output.on_host = true;
      }
    }
  }

  void load_elements(ValueInfo& info) {
    if (!info.constant || info.facts->elements) return;
    spend(element_count(info.facts->shape));
    info.constant->read([&](std::span<const std::byte> bytes) {
      info.facts->elements =
          std::make_shared<const Elements>(elements_from(info.facts->dtype, bytes));
    });
  }

  void spend(uint64_t elements) {
    if (elements > kMostHostElementsInAll - host_elements_) {
      fail<RequestError>("the host would hold more than its limit of {} elements",
                         kMostHostElementsInAll);
    }
    host_elements_ += elements;
  }

  void outline(Node& call) {
    const plan::Outline outline = outline_of(model_, call);
    for (size_t i = 0; i < call.outputs.size(); ++i) {
      const plan::TensorLayout& layout = outline.tensors[call.call->output_ports[i]].value();
      check_shape(layout.shape);
      set_facts(call.outputs[i], {layout.dtype, layout.shape});
    }
    note_scalar_step(model_, call, outline.elementwise);
  }

  void set_facts(ValueId value, Facts facts) {
    ValueInfo& info = model_.values[value];
    const bool as_declared = agrees(facts.shape, info.declared) &&
                             info.declared.dtype.value_or(facts.dtype) == facts.dtype;
    if (!as_declared && !info.declared.is_hint) {
      fail<RequestError>("it gives {} {}, and the model declares {} to be {} {}",
                         to_string(facts.dtype), sizes_text(facts.shape), info.name,
                         to_string(info.declared.dtype.value_or(facts.dtype)),
                         sizes_text(info.declared.shape.value_or(facts.shape)));
    }
    info.facts = with_named_symbols(std::move(facts));
  }

  Model& model_;
  Catalog& catalog_;
  Aliases aliases_;
  std::unordered_map<int64_t, ValueId> first_with_size_;  // By symbol.
  std::vector<bool> needed_;                              // By value.
  int64_t last_symbol_ = kAnySize;
  uint64_t host_elements_ = 0;
  std::vector<Refusal> refusals_;
};

}  // namespace

std::vector<Refusal> analyse(Model& model, Catalog& catalog) {
  return Analysis(model, catalog).run();
}

void refuse_model(const Model& model, const std::vector<Refusal>& refusals) {
  const bool has_cause = !std::ranges::all_of(refusals, &Refusal::for_lack_of_facts);
  std::map<std::string, std::vector<const Refusal*>> by_op;
  for (const Refusal& refusal : refusals) {
    if (has_cause && refusal.for_lack_of_facts) continue;
    by_op[model.nodes[refusal.node].op].push_back(&refusal);
  }
  std::string text = "wgk cannot run this model";
  for (const auto& [op, group] : by_op) {
    text += fmt::format("\n  {}: {} (the node {}{})", op, group[0]->reason,
                        model.nodes[group[0]->node].names.at(0),
                        group.size() > 1 ? fmt::format(" and {} more", group.size() - 1) : "");
  }
  const auto lacks_package = [](const Refusal& each) {
    return each.reason.starts_with(kNoPackage);
  };
  if (std::ranges::any_of(refusals, lacks_package)) {
    text +=
        "\nAdd packages for these ops (docs/graph-rules.md), or let ONNX Runtime run their "
        "nodes (docs/onnxruntime.md).";
  }
  throw RequestError(text);
}

bool agrees(const Shape& shape, const Declared& declared) {
  return !declared.shape || std::ranges::equal(shape, *declared.shape, [](int64_t a, int64_t b) {
    return a == b || a < 0 || b < 0;
  });
}

}  // namespace wgk::graph
