#include <algorithm>
#include <ranges>

#include "graph/passes.h"

namespace wgk::graph {

void prune(Model& model) {
  std::vector<bool> wanted(model.values.size());
  for (const ValueId output : model.outputs) wanted[output] = true;
  std::vector<Node> kept;
  for (Node& node : std::views::reverse(model.nodes)) {
    const bool needed = std::ranges::any_of(present(node.outputs), [&](ValueId output) {
      return wanted[output] && !model.values[output].constant;
    });
    if (!needed) continue;
    for (const ValueId input : present(node.inputs)) wanted[input] = true;
    for (const auto& input : node.host_inputs) wanted[input.value] = true;
    for (const ValueId captured : node.captures) wanted[captured] = true;
    kept.push_back(std::move(node));
  }
  model.nodes.assign(std::move_iterator(kept.rbegin()), std::move_iterator(kept.rend()));
}

}  // namespace wgk::graph
