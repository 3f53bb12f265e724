// The references of the ops that carry a state from token to token.
#pragma once

#include "cases/reference.h"

namespace wgk::cases {

Reference causal_conv_reference(const Operands& operands);
Reference linear_attention_reference(const Operands& operands);

/// What LinearAttentionGate makes of a head's projection.
double gated_decay(double projected, const HostTensor& bias, const HostTensor& scale, int64_t head);

}  // namespace wgk::cases
