#include "graph/match.h"

#include <algorithm>

#include "graph/host.h"
#include "plan/numbers.h"

namespace wgk::graph {
namespace {

/// The nodes and values that stand for a rule's names.
struct Bindings {
  std::vector<const Node*> nodes;
  std::vector<Named<ValueId>> values;

  bool bind(const std::vector<std::string>& names, const std::vector<ValueId>& given) {
    for (size_t i = 0; i < std::max(names.size(), given.size()); ++i) {
      const ValueId value = i < given.size() ? given[i] : kAbsent;
      const ValueId* known = i < names.size() ? find_named(values, names[i]) : &kAbsent;
      if (known != nullptr && *known != value) return false;
      if (known == nullptr) values.push_back({names[i], value});
    }
    return true;
  }
};

/// Finds the ways to bind a rule's nodes: from the last, each as the producer of what a later one
/// reads.
struct Search {
  /// Optional nodes and operands that commute multiply the ways.
  static constexpr int kMostSteps = 4096;

  /// Calls `accept` with each way for the first `count` nodes, until it returns true.
  bool run(size_t count, const Bindings& so_far, const Node* last = nullptr) {
    if (++steps > kMostSteps) return false;
    if (count == 0) return accept(so_far);
    const NodePattern& pattern = rule.nodes[count - 1];
    const ValueId* output = find_named(so_far.values, pattern.outputs[0]);
    if (last != nullptr) return try_node(count, so_far, *last);
    if (output == nullptr) return run(count - 1, so_far);  // Its reader is missing.
    const Node* node = *output == kAbsent ? nullptr : producer_of(*output);
    if (node != nullptr && try_node(count, so_far, *node)) return true;
    if (!pattern.otherwise) return false;
    Bindings without = so_far;
    return without.bind({*pattern.otherwise}, {*output}) && run(count - 1, without);
  }

  bool try_node(size_t count, const Bindings& so_far, const Node& node) {
    const NodePattern& pattern = rule.nodes[count - 1];
    if (node.op != pattern.op || !node.host_inputs.empty() || node.reshape) return false;
    std::vector<ValueId> inputs = node.inputs;
    const bool commutes = node.call && node.call->op->rules->commutes && inputs.size() >= 2;
    for (int order = 0; order < (commutes ? 2 : 1); ++order) {
      if (order == 1) std::swap(inputs[0], inputs[1]);
      Bindings bindings = so_far;
      bindings.nodes[count - 1] = &node;
      if (bindings.bind(pattern.outputs, node.outputs) && bindings.bind(pattern.inputs, inputs) &&
          run(count - 1, bindings)) {
        return true;
      }
    }
    return false;
  }

  const Rule& rule;
  const ProducerOf& producer_of;
  std::function<bool(const Bindings&)> accept;
  int steps = 0;
};

/// Unlike sameShape, it is false wherever a run could make the two differ.
lang::Value same_sizes(const lang::Arguments& arguments) {
  const lang::List& shapes = arguments.positional;
  if (shapes.size() != 2 || !shapes[0].is_list() || !shapes[1].is_list())
    return lang::Value::boolean(false);
  const auto same = [](const lang::Value& a, const lang::Value& b) {
    if (a.is_symbol() && b.is_symbol()) return a.symbol_id() > 0 && a.symbol_id() == b.symbol_id();
    return a.is_number() && b.is_number() && a.as_number() == b.as_number();
  };
  return lang::Value::boolean(std::ranges::equal(shapes[0].as_list(), shapes[1].as_list(), same));
}

void describe(const Rule& rule, const Bindings& bindings, const Model& model, RuleScope& scope) {
  std::array<lang::Object, kRuleObjects.size()> objects;
  auto& [attrs, present, shapes, ranks, varies, values] = objects;
  for (size_t i = 0; i < rule.nodes.size(); ++i) {
    for (const std::string& name : rule.nodes[i].inputs) {
      if (find_named(bindings.values, name) == nullptr)
        present.emplace_back(name, lang::Value::boolean(false));
    }
    if (bindings.nodes[i] == nullptr) continue;
    attrs.emplace_back(rule.nodes[i].outputs[0],
                       lang::Value::from(Value(bindings.nodes[i]->attributes)));
  }
  for (const auto& [name, value] : bindings.values) {
    present.emplace_back(name, lang::Value::boolean(value != kAbsent));
    if (value == kAbsent || !model.values[value].facts) continue;
    const Shape& shape = model.facts(value).shape;
    lang::List symbolic;
    for (const int64_t size : shape) symbolic.push_back(lang::Value::boolean(size < 0));
    shapes.emplace_back(name, plan::shape_value(shape));
    ranks.emplace_back(name, lang::Value::number(static_cast<double>(shape.size())));
    varies.emplace_back(name, lang::Value::list(std::move(symbolic)));
    const bool is_list = shape.size() <= 1 || product_of(shape) == 1;
    if (const auto constant = is_list ? constant_value(model.values[value]) : std::nullopt) {
      values.emplace_back(name, lang::Value::from(*constant));
    }
  }
  for (size_t i = 0; i < objects.size(); ++i) {
    scope.set(kRuleObjects[i], lang::Value::object(std::move(objects[i])));
  }
  scope.set(kSameSizes, lang::Value::function(same_sizes));
}

/// As with a guard, an expression that cannot be evaluated for these nodes is false.
bool meets_conditions(const Rule& rule, RuleScope& scope) {
  try {
    for (const auto& [name, formula] : rule.derives) scope.set(name, formula.evaluate(scope));
    return std::ranges::all_of(rule.when, [&](const package::Formula& condition) {
      const lang::Value value = condition.evaluate(scope);
      return value.is_true() || (value.is_symbol() && rule.nodes.size() > 1);
    });
  } catch (const lang::EvalError&) {
    return false;
  }
}

Node build_call(const Rule& rule, std::shared_ptr<const Op> op, const Bindings& bindings,
                const RuleScope& scope, Model& model) {
  Node call = new_call(std::move(op), {}, {});
  for (size_t i = 0; i < rule.nodes.size(); ++i) {
    if (bindings.nodes[i] == nullptr) continue;
    const Node& node = *bindings.nodes[i];
    call.names.insert(call.names.end(), node.names.begin(), node.names.end());
    if (rule.nodes[i].outputs[0] == rule.attributes_of) call.attributes = node.attributes;
  }
  for (const auto& entry : rule.attributes) {
    std::erase_if(call.attributes, [&](const auto& old) { return old.name == entry.name; });
    const lang::Value value = entry.value.evaluate(scope);
    if (!value.is_nothing()) call.attributes.push_back({entry.name, to_attribute(value)});
  }
  const package::Manifest& manifest = call.call->op->manifest();
  const auto& last_outputs = rule.nodes.back().outputs;
  for (const auto& [name, value] : bindings.values) {
    if (value == kAbsent) continue;
    const std::optional<size_t> port = manifest.find_port(name);
    if (std::ranges::count(last_outputs, name) > 0 ||
        (port && !manifest.ports[*port].is_input && rule.nodes.size() > 1)) {
      bind_output(call, name, value);
    } else if (port && rule.nodes.size() > 1) {
      bind_input(call, name, value);
    } else {
      pass_operand(call, name, value, model);
    }
  }
  for (const auto& [port, formula] : rule.tensors) {
    const lang::Value number = formula.evaluate(scope);
    if (number.is_nothing()) continue;
    const DType dtype = model.facts(present(call.inputs).at(0)).dtype;
    const auto contents = Constant::of(bytes_of(dtype, {converted(number.as_number(), dtype)}));
    bind_input(call, port, model.add_constant(port, dtype, {}, contents));
  }
  return call;
}

}  // namespace

std::optional<Match> match(const Catalog::OwnedRule& rule, const Node& last,
                           const ProducerOf& producer_of, Model& model, Catalog& catalog,
                           const Acceptable& acceptable) {
  const Rule& pattern = *rule.second;
  if (!last.call && !pattern.opsets.contains(last.opset)) return std::nullopt;
  std::optional<Match> found;
  const size_t count = pattern.nodes.size();
  const auto accept = [&](const Bindings& bindings) {
    RuleScope scope;
    describe(pattern, bindings, model, scope);
    if (!meets_conditions(pattern, scope)) return false;
    found = {bindings.nodes, build_call(pattern, catalog.find(rule.first), bindings, scope, model)};
    std::erase(found->nodes, nullptr);
    if (acceptable && !acceptable(*found)) found.reset();
    return found.has_value();
  };
  Search{pattern, producer_of, accept}.run(count, {std::vector<const Node*>(count)}, &last);
  return found;
}

}  // namespace wgk::graph
