#include "graph/layouts.h"

#include <algorithm>

#include "plan/numbers.h"

namespace wgk::graph {
namespace {

bool is_structural(const Node& node, std::string_view op) {
  return !node.call && !node.on_host && onnx_name(node.op) == op;
}

}  // namespace

std::vector<Wish> find_wishes(const Model& model) {
  std::vector<int> readers(model.values.size());  // Of the elements, and not only of the shape.
  for (const ValueId output : model.outputs) ++readers[output];
  for (const Node& node : model.nodes) {
    for (const ValueId input : present(node.inputs)) readers[input] += node.on_host ? 0 : 1;
  }
  const std::vector<int> producers = model.find_producers();
  std::vector<Wish> wishes(model.values.size());
  for (size_t i = model.nodes.size(); i-- > 0;) {
    const Node& node = model.nodes[i];
    if (is_structural(node, "Concat")) {
      for (const ValueId part : node.inputs) {
        // The other readers of an inner Concat at worst copy it, as the outer one would have.
        const bool nested =
            producers[part] >= 0 && is_structural(model.nodes[producers[part]], "Concat");
        if (readers[part] == 1 || nested) wishes[part].concat = &node;
      }
    } else if (is_structural(node, "Transpose") && readers[node.inputs[0]] == 1) {
      wishes[node.inputs[0]].order = order_of({node, {}}, model.facts(node.inputs[0]).shape.size());
    } else if (is_structural(node, "Reshape") && readers[node.inputs[0]] == 1 &&
               model.facts(node.inputs[0]).shape.size() == wishes[node.outputs[0]].order.size()) {
      wishes[node.inputs[0]].order = wishes[node.outputs[0]].order;  // It probably changes nothing.
    }
  }
  return wishes;
}

View dense_in_order(const Shape& shape, const std::vector<int64_t>& order) {
  View view{shape, std::vector<int64_t>(shape.size())};
  int64_t stride = 1;
  for (size_t i = order.size(); i-- > 0; stride *= shape[order[i]]) view.strides[order[i]] = stride;
  return view;
}

std::optional<Joint> joint_of(const Model& model, const Node& concat, ValueId part,
                              const Shape& shape) {
  if (std::ranges::count(concat.inputs, part) != 1) return std::nullopt;
  Joint joint{shape, axis_in(Application(concat, {}).integer("axis", 0), shape.size())};
  int64_t& length = joint.whole[joint.axis] = 0;
  for (const ValueId input : concat.inputs) {
    const int64_t own = (input == part ? shape : model.facts(input).shape)[joint.axis];
    if (own < 0) return std::nullopt;
    if (input == part) joint.start = length;
    length += own;
  }
  return joint;
}

bool takes_view(const Node& call, size_t port, const View& view) {
  const Op& op = *call.call->op;
  const package::Formula* condition = find_named(op.rules->views, op.manifest().ports[port].name);
  if (condition == nullptr || std::ranges::any_of(view.strides, [](int64_t s) { return s < 0; })) {
    return false;
  }
  RuleScope scope;
  scope.set("attrs", lang::Value::from(Value(call.attributes)));
  scope.set("shape", plan::shape_value(view.shape));
  for (auto& [name, value] : plan::members_of(strides_of(view, 0)))
    scope.set(name, std::move(value));
  return scope.holds(*condition);
}

plan::Strides strides_of(const View& view, uint64_t capacity) {
  return {view.offset, view.strides, capacity};
}

}  // namespace wgk::graph
