#include <algorithm>
#include <ranges>

#include "base/fail.h"
#include "graph/calls.h"
#include "graph/chain.h"
#include "graph/passes.h"
#include "graph/views.h"

namespace wgk::graph {
namespace {

/// A result that its reader broadcasts would be computed many times over in the reader's chain.
bool may_be_as_large(const Shape& part, const Shape& whole) {
  return std::ranges::equal(part, whole, [](int64_t a, int64_t b) { return a != 1 || b == 1; });
}

std::vector<ScalarStep> steps_of(std::vector<const Node*> nodes) {
  std::ranges::sort(nodes);
  std::vector<ScalarStep> steps;
  for (const Node* node : nodes) steps.insert(steps.end(), node->steps.begin(), node->steps.end());
  return steps;
}

/// The root, and the element-wise nodes before it whose results nothing else reads.
std::vector<const Node*> grow_chain(const Node& root, const Model& model,
                                    const Rewriter& rewriter) {
  const Shape& shape = model.facts(root.outputs[0]).shape;
  std::vector<const Node*> members{&root};
  // A node is looked at once for each member that reads it, and joins with the last of them.
  for (size_t next = 0; next < members.size(); ++next) {
    for (const ValueId input : present(members[next]->inputs)) {
      const Node* producer = rewriter.producer_of(input);
      if (producer == nullptr || producer->steps.empty() ||
          std::ranges::count(members, producer) > 0 || !rewriter.only_readers(*producer, members) ||
          !may_be_as_large(model.facts(input).shape, shape)) {
        continue;
      }
      members.push_back(producer);
      if (!Chain(model, steps_of(members)).fits()) members.pop_back();
    }
  }
  return members;
}

bool may_be_strided(ValueId value, const Rewriter& rewriter) {
  for (const Node* node = rewriter.producer_of(value); node != nullptr;) {
    if (node->call || node->on_host) return false;
    const ViewOp* view = find_view_op(node->op);
    // A Concat may leave its result in a state, with room to grow.
    if (view == nullptr || view->restride != nullptr) return true;
    node = rewriter.producer_of(node->inputs[0]);
  }
  return false;
}

}  // namespace

void fuse_chains(Model& model, Catalog& catalog) {
  std::vector<bool> joined(model.values.size());  // Whether a Concat is the only reader.
  const std::vector<int> readers = model.count_readers();
  for (const Node& node : model.nodes) {
    if (node.op != "ai.onnx.Concat" || node.call || node.on_host) continue;
    for (const ValueId input : node.inputs) joined[input] = readers[input] == 1;
  }
  Rewriter rewriter(model);
  for (const Node& root : std::views::reverse(model.nodes)) {
    if (root.steps.empty() || model.facts(root.outputs[0]).shape.size() > kMostChainAxes) continue;
    const ValueId result = root.outputs[0];
    const std::vector<const Node*> members = grow_chain(root, model, rewriter);
    std::vector<ScalarStep> steps = steps_of(members);
    const Chain chain(model, steps);
    const bool strided = std::ranges::any_of(
        chain.operands, [&](ValueId operand) { return may_be_strided(operand, rewriter); });
    if (!chain.fits() || (members.size() == 1 && !strided && !joined[result])) continue;

    Node fused = new_call(catalog.find(kChainOp), {}, {});
    chain.add_to(fused.attributes);
    std::ranges::copy(chain.operands, fused.inputs.begin());
    bind_output(fused, "y", result);
    fused.steps = std::move(steps);
    fused.deferred = joined[result];
    rewriter.replace(members, std::move(fused));
  }
}

}  // namespace wgk::graph
