// The first two convolutions of an inverted residual block, as one call.
#pragma once

#include <optional>

#include "ort/step.h"

namespace wgk::ort {

/// ExpandDepthwise in place of two FusedConv steps, of which the second reads the first; if they
/// are a 1x1 and a depthwise convolution with the same activation. It refuses the shapes on which
/// it would be slower.
std::optional<Step> as_expand_depthwise(const Step& first, const Step& second, const Model& model,
                                        Catalog& catalog);

}  // namespace wgk::ort
