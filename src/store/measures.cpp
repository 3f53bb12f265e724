#include "store/measures.h"

#include <fmt/ranges.h>

#include "gpu/probe.h"
#include "store/disk_cache.h"

namespace wgk::store {

void measure(gpu::Gpu& gpu, const DeviceOptions& options) {
  const DeviceInfo& info = gpu.info();
  if (info.is_software() || !info.features.contains("timestamp-query")) return;
  const std::string name = fmt::format("multiprocessors\n{}\n{}\n{}\n{}", info.name, info.driver,
                                       info.backend, fmt::join(info.features, " "));
  const auto key = std::as_bytes(std::span(name));
  DiskCache cache(pipeline_folder(options));
  uint32_t count = 0;
  const auto bytes = std::as_writable_bytes(std::span(&count, 1));
  if (cache.load(key, bytes) != bytes.size()) {
    count = gpu::count_multiprocessors(gpu);
    if (count > 0) cache.store(key, bytes);
  }
  gpu.set_multiprocessors(count);
}

}  // namespace wgk::store
