// Measures what WebGPU does not say of a GPU, and what the choice of tiles depends on.
#pragma once

#include "gpu/gpu.h"

namespace wgk::gpu {

/// Ratios of times, which the GPU's clocks do not change. DeviceInfo says what they mean.
struct Measures {
  uint32_t multiprocessors = 0;
  uint32_t matrix_speedup = 0;
};

/// Takes a few hundredths of a second, and needs timestamps. Gives zeros if the times disagree.
Measures probe(Gpu& gpu);

}  // namespace wgk::gpu
