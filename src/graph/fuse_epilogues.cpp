#include <algorithm>

#include "graph/calls.h"
#include "graph/chain.h"
#include "graph/passes.h"

namespace wgk::graph {
namespace {

bool takes_epilogue(const Node& node) {
  if (!node.call || !node.call->op->rules->epilogue || node.outputs.size() != 1) return false;
  return find_named(node.attributes, "chain") == nullptr &&
         find_named(node.attributes, "numbers") == nullptr && node.call->variant.empty() &&
         node.call->tunables.empty();
}

/// The producer with the steps as its epilogue, if it has room for their other operands.
std::optional<Node> with_epilogue(const Node& producer, const Node& reader, const Model& model) {
  const Shape& shape = model.facts(producer.outputs[0]).shape;
  const bool same_shape =
      std::ranges::equal(shape, model.facts(reader.outputs[0]).shape,
                         [](int64_t a, int64_t b) { return a == b || (b < 0 && a != 1); });
  const Chain chain(model, reader.steps, producer.outputs[0]);
  const std::vector<std::string>& ports = *producer.call->op->rules->epilogue;
  if (!same_shape || !chain.fits() || chain.operands.size() > 1 + ports.size()) return std::nullopt;
  Node fused = producer;
  fused.parts.clear();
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
      if (producer == nullptr || !takes_epilogue(*producer) ||
          !rewriter.only_readers(*producer, std::array{&reader})) {
        continue;
      }
      if (auto fused = with_epilogue(*producer, reader, model)) {
        rewriter.replace({producer, &reader}, std::move(*fused));
        break;
      }
    }
  }
}

}  // namespace wgk::graph
