#include <algorithm>

#include "graph/calls.h"
#include "graph/chain.h"
#include "graph/passes.h"
#include "graph/views.h"

namespace wgk::graph {
namespace {

bool takes_epilogue(const Node& node) {
  if (!node.call || !node.call->op->rules->epilogue || node.outputs.size() != 1) return false;
  return find_named(node.attributes, "chain") == nullptr &&
         find_named(node.attributes, "numbers") == nullptr && node.call->variant.empty() &&
         node.call->tunables.empty();
}

bool only_reshapes(const Node& node) {
  const ViewOp* view = node.call || node.on_host ? nullptr : find_view_op(node.op);
  return view != nullptr && view->reshape != nullptr;
}

/// The producer with the steps as its epilogue, if it has room for their other operands.
std::optional<Node> with_epilogue(const Node& producer, const Node* reshape, const Node& reader,
                                  const Model& model) {
  const ValueId result = (reshape != nullptr ? *reshape : producer).outputs[0];
  const Shape& shape = model.facts(result).shape;
  const bool same_shape =
      std::ranges::equal(shape, model.facts(reader.outputs[0]).shape,
                         [](int64_t a, int64_t b) { return a == b || (b < 0 && a != 1); });
  const Chain chain(model, reader.steps, result);
  const std::vector<std::string>& ports = *producer.call->op->rules->epilogue;
  if (!same_shape || !chain.fits() || chain.operands.size() > 1 + ports.size()) return std::nullopt;
  Node fused = producer;
  fused.parts.clear();
  if (reshape != nullptr) fused.reshape = std::make_shared<const Node>(*reshape);
  chain.add_to(fused.attributes);
  for (size_t i = 1; i < chain.operands.size(); ++i) {
    bind_input(fused, ports[i - 1], chain.operands[i]);
  }
  fused.outputs = reader.outputs;
  return fused;
}

}  // namespace

void fuse_epilogues(Model& model) {
  Rewriter rewriter(model);
  for (const Node& reader : model.nodes) {
    if (reader.steps.empty()) continue;
    for (const ValueId input : present(reader.inputs)) {
      const Node* producer = rewriter.producer_of(input);
      if (producer == nullptr || !rewriter.only_readers(*producer, std::array{&reader})) continue;
      // Exporters flatten the rows for a Gemm, and restore them after it.
      const Node* reshape = only_reshapes(*producer) ? producer : nullptr;
      if (reshape != nullptr) producer = rewriter.producer_of(reshape->inputs[0]);
      if (producer == nullptr || !takes_epilogue(*producer) ||
          (reshape != nullptr && !rewriter.only_readers(*producer, std::array{reshape}))) {
        continue;
      }
      if (auto fused = with_epilogue(*producer, reshape, reader, model)) {
        rewriter.replace({producer, reshape != nullptr ? reshape : producer, &reader},
                         std::move(*fused));
        break;
      }
    }
  }
}

}  // namespace wgk::graph
