// What the references of the ops with quantised weights share.
#pragma once

#include "cases/reference.h"

namespace wgk::cases {

/// Level number `index` of a tensor of bytes.
int64_t level_at(const HostTensor& bytes, int64_t index, int64_t bits);

/// Of MatMulNBits, and of NormMatMulNBits with its further inputs.
Reference quantized_product_reference(const Operands& operands);

}  // namespace wgk::cases
