#include <algorithm>

#include "graph/calls.h"
#include "graph/match.h"
#include "graph/passes.h"

namespace wgk::graph {
namespace {

/// Fused nodes nest as their parts do.
constexpr int kMostRounds = 8;

/// Whoever supplies a package, or forces a variant, expects that to run.
bool may_replace(const Node& node, const Op& replacement) {
  if (!node.call) return !node.on_host;
  const PackageCall& call = *node.call;
  return (call.op->bundled || call.op.get() == &replacement) && call.variant.empty() &&
         call.tunables.empty() && !node.deferred;
}

}  // namespace

void fuse_patterns(Model& model, Catalog& catalog) {
  Rewriter rewriter(model);
  const ProducerOf producer_of = std::bind_front(&Rewriter::producer_of, &rewriter);
  for (const Node& node : model.nodes) {
    const auto can_replace = [&](const Match& found) {
      return std::ranges::all_of(found.nodes, [&](const Node* part) {
        const bool still_read = std::ranges::any_of(present(part->outputs), [&](ValueId output) {
          return std::ranges::count(found.call.inputs, output) > 0;
        });
        return may_replace(*part, *found.call.call->op) &&
               (part == &node ||
                (!still_read && rewriter.only_readers(*part, found.nodes, found.call.outputs)));
      });
    };
    const auto fuses = [&](const Catalog::OwnedRule& rule) {
      if (rule.second->nodes.size() == 1) return false;
      std::optional<Match> found = match(rule, node, producer_of, model, catalog, can_replace);
      if (!found) return false;
      note_if_scalar_step(model, rewriter.replace(found->nodes, std::move(found->call)));
      return true;
    };
    // The new call may end another pattern.
    for (int round = 0; round < kMostRounds; ++round) {
      if (std::ranges::none_of(catalog.rules_ending_in(node.op), fuses)) break;
    }
  }
}

}  // namespace wgk::graph
