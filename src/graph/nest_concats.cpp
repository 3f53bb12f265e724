#include <map>

#include "graph/host.h"
#include "graph/passes.h"

namespace wgk::graph {

void nest_concats(Model& model) {
  std::map<std::pair<size_t, std::vector<ValueId>>, ValueId> results;  // By axis and parts.
  for (Node& node : model.nodes) {
    if (node.op != "ai.onnx.Concat" || node.call || node.on_host) continue;
    const ValueId result = node.outputs[0];
    const size_t axis =
        axis_in(Application(node, {}).integer("axis", 0), model.facts(result).shape.size());
    const std::vector<ValueId> parts = node.inputs;
    const auto earlier = results.find({axis, {parts.begin(), parts.end() - 1}});
    if (earlier != results.end()) node.inputs = {earlier->second, parts.back()};
    results[{axis, parts}] = result;
  }
}

}  // namespace wgk::graph
