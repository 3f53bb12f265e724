// What a probe found of a GPU, kept on disk by adapter and driver.
#pragma once

#include "gpu/gpu.h"

namespace wgk::store {

/// Completes a new device's info, and probes the GPU only if the cache knows nothing of it. A
/// software adapter is left alone: its times follow the CPU's load.
void measure(gpu::Gpu& gpu, const DeviceOptions& options);

}  // namespace wgk::store
