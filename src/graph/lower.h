// Finding the package for a node of ONNX.
#pragma once

#include "graph/catalog.h"

namespace wgk::graph {

/// How the reason starts for refusing a node that a further package would serve.
inline constexpr const char* kNoPackage = "no package has this op";

/// The call that does what the node does: of the package with its op id, or of one with a rule for
/// it. Its inputs must have been analysed. Throws RequestError with the reason if there is none.
Node lower(const Node& node, Model& model, Catalog& catalog);

/// The inputs that the call will take as attributes or args, and so the host must work out.
std::vector<ValueId> host_operands(const Node& node, Catalog& catalog);

}  // namespace wgk::graph
