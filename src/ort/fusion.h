// Fewer dispatches for the same result.
#pragma once

#include <string>
#include <vector>

#include "ort/step.h"

namespace wgk::ort {

/// Turns x * Sigmoid(x) into QuickGelu, folds into each convolution the Add and the activation that
/// follow it, and joins 1x1 convolutions to depthwise ones. The values named in `outputs` still get
/// computed.
std::vector<Step> fuse(std::vector<Step> steps, const std::vector<std::string>& outputs,
                       const Model& model, Catalog& catalog);

}  // namespace wgk::ort
