// Where Dawn keeps compiled pipelines from one process to the next.
#pragma once

#include <cstddef>
#include <span>

namespace wgk::gpu {

/// Any thread may call it.
class BlobCache {
 public:
  virtual ~BlobCache() = default;
  /// The entry's size, or 0. If `value` has that size, fills it with exactly what was stored, or
  /// gives 0.
  virtual size_t load(std::span<const std::byte> key,
                      std::span<std::byte> value) const noexcept = 0;
  virtual void store(std::span<const std::byte> key, std::span<const std::byte> value) noexcept = 0;
};

}  // namespace wgk::gpu
