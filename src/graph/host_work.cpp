#include "graph/host_work.h"

#include <algorithm>
#include <ranges>

#include "graph/arithmetic.h"
#include "graph/lower.h"
#include "graph/views.h"

namespace wgk::graph {

bool has_at_most(const Facts& facts, uint64_t elements) {
  return is_fixed(facts.shape) && element_count(facts.shape) <= elements;
}

std::vector<bool> find_values_that_the_host_needs(const Model& model, Catalog& catalog) {
  std::vector<bool> needed(model.values.size());
  for (const Node& node : std::views::reverse(model.nodes)) {
    const bool is_view = find_view_op(node.op) != nullptr;
    const bool gives_needed = std::ranges::any_of(
        present(node.outputs), [&](ValueId output) -> bool { return needed[output]; });
    const bool all = node.op == "ai.onnx.ConstantOfShape" || node.op == "ai.onnx.Range" ||
                     (gives_needed && host_has(node.op) && !reads_only_shape(node.op));
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const bool converts = i == 0 && gives_needed && node.op == "ai.onnx.CastLike";
      if (node.inputs[i] != kAbsent && (all || converts || (is_view && i > 0))) {
        needed[node.inputs[i]] = true;
      }
    }
    if (all || is_view) continue;
    for (const ValueId input : host_operands(node, catalog)) needed[input] = true;
  }
  return needed;
}

bool host_can_do(const Node& node, const Model& model) {
  const auto on_host = [&](ValueId input) { return model.values[input].on_host; };
  return reads_only_shape(node.op) ||
         (host_has(node.op) && std::ranges::all_of(present(node.inputs), on_host));
}

bool host_is_better(const Node& node, const Model& model) {
  if (reads_only_shape(node.op) || node.op == "ai.onnx.Range") return true;
  const auto is_modest = [](const Facts& facts) {
    const auto long_axes =
        std::ranges::count_if(facts.shape, [](int64_t size) { return size != 1; });
    return has_at_most(facts, kSmallTensor) ||
           (!is_fixed(facts.shape) && long_axes == 1 && !is_float(facts.dtype));
  };
  // Without their elements, the inputs give only the results' shapes.
  std::vector<Facts> inputs(node.inputs.size());
  std::vector<const Facts*> given(node.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (node.inputs[i] == kAbsent) continue;
    given[i] = &(inputs[i] = model.facts(node.inputs[i]));
    if (!is_modest(inputs[i])) return false;
    if (i == 0) inputs[i].elements = nullptr;
  }
  return std::ranges::all_of(evaluate_on_host({node, given}), is_modest);
}

}  // namespace wgk::graph
