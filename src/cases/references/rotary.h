#pragma once

#include "cases/reference.h"

namespace wgk::cases {

/// Of all three rotary embeddings.
Reference rotary_reference(const Operands& operands);

}  // namespace wgk::cases
