#include <algorithm>

#include "graph/passes.h"

namespace wgk::graph {

Model split_off_constant_nodes(Model& model) {
  std::vector<bool> computed(model.values.size());
  Model constant;
  std::vector<Node> rest;
  for (Node& node : model.nodes) {
    // An expanded constant is better left a view than spelled out.
    const bool folds = node.op != "ai.onnx.Expand" && node.host_inputs.empty() &&
                       std::ranges::all_of(present(node.inputs), [&](ValueId input) {
                         return computed[input] || model.values[input].constant;
                       });
    for (const ValueId output : present(node.outputs)) computed[output] = folds;
    (folds ? constant.nodes : rest).push_back(std::move(node));
  }
  model.nodes = std::move(rest);
  const std::vector<int> readers = model.count_readers();
  for (ValueId value = 0; value < std::ssize(readers); ++value) {
    if (computed[value] && readers[value] > 0) constant.outputs.push_back(value);
  }
  if (!constant.nodes.empty()) constant.values = model.values;
  return constant;
}

}  // namespace wgk::graph
