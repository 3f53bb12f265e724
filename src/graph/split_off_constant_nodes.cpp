#include <algorithm>

#include "graph/layouts.h"
#include "graph/passes.h"
#include "graph/views.h"

namespace wgk::graph {

namespace {

bool transposes_matrix(const Model& model, const Node& node) {
  if (node.op != "ai.onnx.Transpose" || node.call || node.on_host) return false;
  const ValueInfo& matrix = model.values[node.inputs[0]];
  if (!matrix.constant || !matrix.on_host || matrix.facts->shape.size() != 2) return false;
  return order_of({node, {&*matrix.facts}}, 2)[0] == 1;
}

/// Worked out whenever it is read, so that it holds no memory.
std::shared_ptr<const Constant> transposed(const ValueInfo& matrix) {
  Constant result = *matrix.constant;
  result.read = [matrix](const Constant::Reader& use) {
    constexpr size_t kBand = 64;  // Rows that stay in the cache together.
    const size_t rows = matrix.facts->shape[0];
    const size_t columns = matrix.facts->shape[1];
    const size_t width = host_bytes(matrix.facts->dtype);
    std::vector<std::byte> turned(matrix.constant->size);
    matrix.constant->read([&](std::span<const std::byte> bytes) {
      for (size_t first = 0; first < rows; first += kBand) {
        for (size_t column = 0; column < columns; ++column) {
          for (size_t row = first; row < std::min(first + kBand, rows); ++row) {
            std::copy_n(&bytes[(row * columns + column) * width], width,
                        &turned[(column * rows + row) * width]);
          }
        }
      }
    });
    use(turned);
  };
  return std::make_shared<const Constant>(std::move(result));
}

/// Whether only calls read the transposed matrix, each of which can take it as a view.
bool can_stay_a_view(const Model& model, ValueId value) {
  const Shape& shape = model.facts(value).shape;
  const View view{shape, {1, shape[0]}};
  return std::ranges::all_of(model.nodes, [&](const Node& node) {
    const auto port = std::ranges::find(node.inputs, value);
    return port == node.inputs.end() ||
           (node.call && takes_view(node, port - node.inputs.begin(), view));
  });
}

}  // namespace

Model split_off_constant_nodes(Model& model, uint64_t binding_limit) {
  std::vector<bool> stays(model.values.size());
  const std::vector<int> first_readers = model.count_readers();
  for (const Node& node : model.nodes) {
    if (!transposes_matrix(model, node)) continue;
    const ValueInfo& matrix = model.values[node.inputs[0]];
    if (matrix.constant->size > binding_limit) {
      model.values[node.outputs[0]].constant = transposed(matrix);
      model.values[node.outputs[0]].on_host = true;
    } else {
      stays[node.outputs[0]] =
          first_readers[node.inputs[0]] > 1 && can_stay_a_view(model, node.outputs[0]);
    }
  }
  prune(model);

  std::vector<bool> computed(model.values.size());
  Model constant;
  std::vector<Node> rest;
  for (Node& node : model.nodes) {
    // An expanded constant is better left a view than spelled out.
    const bool folds = node.op != "ai.onnx.Expand" && !stays[present(node.outputs).at(0)] &&
                       node.host_inputs.empty() &&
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
