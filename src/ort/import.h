// ONNX Runtime's graph into wgk's.
#pragma once

#include "graph/model.h"
#include "ort/boundary.h"

namespace wgk::ort {

/// With the graph's nodes in their order. Its constants are borrowed from ONNX Runtime. The inputs
/// and outputs are the graph's, or those of `fused`, the node that is to stand for it.
graph::Model import_graph(const OrtGraph* graph, const OrtNode* fused = nullptr);

}  // namespace wgk::ort
