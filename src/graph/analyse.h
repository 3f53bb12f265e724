// The first pass: how each node will run, and what follows for its outputs. That is settled by
// dtypes, ranks, attributes and fixed sizes, and never by guessing those that vary.
#pragma once

#include "graph/catalog.h"

namespace wgk::graph {

/// The op of a node for the host whose output holds only fixed numbers and its inputs' sizes, as
/// its facts say.
inline constexpr const char* kSizesOp = "sizes";

struct Refusal {
  size_t node = 0;
  std::string reason;
  /// It might run, were it known what a refused node before it gives.
  bool for_lack_of_facts = false;
};

/// Makes each node into a call, a structural node or one for the host, and gives its outputs their
/// facts. What the host can work out already becomes a constant. Every node keeps its index. The
/// outputs of a refused one are taken to be as the model declares them.
std::vector<Refusal> analyse(Model& model, Catalog& catalog);

/// Throws RequestError that names every op among the refusals, each once.
[[noreturn]] void refuse_model(const Model& model, const std::vector<Refusal>& refusals);

/// Whether no fixed size contradicts the declared one.
bool agrees(const Shape& shape, const Declared& declared);

}  // namespace wgk::graph
