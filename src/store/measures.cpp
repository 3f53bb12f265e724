#include "store/measures.h"

#include <fmt/ranges.h>

#include "gpu/probe.h"
#include "store/disk_cache.h"

namespace wgk::store {

void measure(gpu::Gpu& gpu, const DeviceOptions& options) {
  const DeviceInfo& info = gpu.info();
  if (info.is_software() || !info.features.contains("timestamp-query")) return;
  const std::string name = fmt::format("measures 1\n{}\n{}\n{}\n{}", info.name, info.driver,
                                       info.backend, fmt::join(info.features, " "));
  const auto key = std::as_bytes(std::span(name));
  DiskCache cache(pipeline_folder(options));
  gpu::Measures measures;
  const auto bytes = std::as_writable_bytes(std::span(&measures, 1));
  if (cache.load(key, bytes) != bytes.size()) {
    measures = gpu::probe(gpu);
    if (measures.multiprocessors > 0) cache.store(key, bytes);
  }
  gpu.add_to_info(measures);
}

}  // namespace wgk::store
