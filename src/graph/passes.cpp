#include "graph/passes.h"

#include <algorithm>

namespace wgk::graph {

void fuse(Model& model, Catalog& catalog) {
  fold_scales(model);
  split_weights(model);
  fuse_patterns(model, catalog);
  merge_siblings(model);
  nest_concats(model);
  fuse_chains(model, catalog);
  fuse_epilogues(model);
  fuse_patterns(model, catalog);  // Some patterns are of calls with their epilogues.
}

Rewriter::Rewriter(Model& model)
    : model_(model), readers_(model.count_readers()), producers_(model.find_producers()) {}

Rewriter::~Rewriter() {
  std::erase_if(model_.nodes, [](const Node& node) { return node.op.empty(); });
}

Node* Rewriter::producer_of(ValueId value) const {
  const bool known = value < std::ssize(producers_) && producers_[value] >= 0;
  return known ? &model_.nodes[producers_[value]] : nullptr;
}

bool Rewriter::only_readers(const Node& producer, std::span<const Node* const> nodes,
                            const std::vector<ValueId>& kept) const {
  return std::ranges::all_of(present(producer.outputs), [&](ValueId output) {
    ptrdiff_t reads = 0;
    for (const Node* node : nodes) reads += std::ranges::count(node->inputs, output);
    if (reads == readers_[output] || std::ranges::count(kept, output) == 0)
      return reads == readers_[output];
    const auto reads_it = [&](const Node& node) {
      return std::ranges::count(node.inputs, output) > 0;
    };
    return std::none_of(&producer, std::ranges::max(nodes) + 1, reads_it);
  });
}

void Rewriter::count(const Node& node, int change) {
  readers_.resize(model_.values.size());
  for (const ValueId input : present(node.inputs)) readers_[input] += change;
}

Node& Rewriter::replace(std::vector<const Node*> nodes, Node fused) {
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  fused.names.clear();
  for (const Node* node : nodes) {
    count(*node, -1);
    fused.names.insert(fused.names.end(), node->names.begin(), node->names.end());
    fused.parts.push_back(std::exchange(model_.nodes[node - model_.nodes.data()], {}));
  }
  count(fused, 1);
  return model_.nodes[nodes.back() - model_.nodes.data()] = std::move(fused);
}

}  // namespace wgk::graph
