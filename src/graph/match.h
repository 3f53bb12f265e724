// Applying a package's rule to the nodes of a model.
#pragma once

#include "graph/calls.h"

namespace wgk::graph {

/// The node that gives a value, or null.
using ProducerOf = std::function<const Node*(ValueId)>;

struct Match {
  std::vector<const Node*> nodes;  ///< In the order of the rule's.
  Node call;                       ///< What replaces them.
};

using Acceptable = std::function<bool(const Match&)>;

/// The rule with `last` as its last node, if the nodes fit its pattern and meet its conditions. One
/// that hangs on sizes passes where several nodes are fused, since the package's guards then decide
/// for each run. Constants that the call needs are added to the model. If operands commute, there
/// may be several ways to fit, and this is the first that is `acceptable`.
std::optional<Match> match(const Catalog::OwnedRule& rule, const Node& last,
                           const ProducerOf& producer_of, Model& model, Catalog& catalog,
                           const Acceptable& acceptable = {});

}  // namespace wgk::graph
