// Dawn's blob cache, as a folder that several processes can share: a file an entry, replaced
// atomically. Each file starts with a digest of its name and content, so a damaged one is only a
// miss. No fault of the disk is an error.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/files.h"
#include "gpu/blob_cache.h"
#include "wgk/device_options.h"

namespace wgk::store {

/// Empty if the options turn the cache off.
fs::path pipeline_folder(const DeviceOptions& options);

class DiskCache : public gpu::BlobCache {
 public:
  static constexpr uint64_t kDefaultCapacity = uint64_t{256} << 20;

  explicit DiskCache(fs::path folder, uint64_t capacity = kDefaultCapacity)
      : folder_(std::move(folder)), capacity_(capacity), unpruned_bytes_(capacity) {}

  size_t load(std::span<const std::byte> key, std::span<std::byte> value) const noexcept override;
  void store(std::span<const std::byte> key, std::span<const std::byte> value) noexcept override;

 private:
  fs::path path_of(std::span<const std::byte> key) const;
  void prune() const;

  fs::path folder_;
  uint64_t capacity_;
  std::atomic<uint64_t> unpruned_bytes_;
};

}  // namespace wgk::store
