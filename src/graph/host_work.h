// Which nodes the host does, once for each set of input sizes, rather than the GPU on every run.
#pragma once

#include "graph/catalog.h"

namespace wgk::graph {

/// Up to this many elements, the host also does what the GPU could.
inline constexpr uint64_t kSmallTensor = 4096;

bool has_at_most(const Facts& facts, uint64_t elements);

/// By value, whether only the host can use it: a view's shape, axes or bounds, an input that a
/// package takes as an attribute, and all that those are computed from.
std::vector<bool> find_values_that_the_host_needs(const Model& model, Catalog& catalog);

/// Whether the host has the node's op, and knows its inputs.
bool host_can_do(const Node& node, const Model& model);

/// Of a node that both could do: whether it makes only small tensors, or lists of integers such as
/// positions, which the host can check.
bool host_is_better(const Node& node, const Model& model);

}  // namespace wgk::graph
