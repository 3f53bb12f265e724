// Opening a device of our own, and accepting a host program's.
#pragma once

#include <webgpu/webgpu_cpp.h>

#include <memory>
#include <mutex>
#include <string>

#include "gpu/adapters.h"
#include "gpu/blob_cache.h"
#include "wgk/device_options.h"

namespace wgk::gpu {

/// What Dawn's callbacks use. They may outlive the Context.
struct Callbacks {
  std::unique_ptr<BlobCache> cache;
  std::mutex mutex;  // For the two below.
  std::string loss;
  std::string stray_error;
};

wgpu::Device open_device(const Adapter& chosen, const DeviceOptions& options,
                         std::unique_ptr<BlobCache> cache,
                         const std::shared_ptr<Callbacks>& callbacks);

/// Throws RequestError if the device was opened without a guarantee of WGSL that kernels rely on.
void check_host_device(const wgpu::Device& device);

/// Dawn caches whatever it had to compute, on the thread that asked for it.
uint64_t stores_on_this_thread();

}  // namespace wgk::gpu
