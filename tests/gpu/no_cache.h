#pragma once

#include "gpu/blob_cache.h"

namespace wgk::test {

struct NoCache : gpu::BlobCache {
  size_t load(std::span<const std::byte>, std::span<std::byte>) const noexcept override {
    return 0;
  }
  void store(std::span<const std::byte>, std::span<const std::byte>) noexcept override {}
};

}  // namespace wgk::test
