// Measures what WebGPU does not say of a GPU, and what the choice of tiles depends on.
#pragma once

#include "gpu/gpu.h"

namespace wgk::gpu {

/// How many workgroups run at full speed at once. It takes a few hundredths of a second, and needs
/// timestamps. Gives 0 if the times disagree.
uint32_t count_multiprocessors(Gpu& gpu);

}  // namespace wgk::gpu
