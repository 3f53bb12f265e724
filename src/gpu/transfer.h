// Large uploads and all readbacks, through a few reused mapped buffers: the host copies one chunk
// while the GPU copies the next. WriteBuffer would allocate a fresh staging buffer of the full
// size, at a fifth of the speed.
#pragma once

#include <array>
#include <list>
#include <memory>
#include <optional>
#include <span>

#include "gpu/queue.h"

namespace wgk::gpu {

struct Staging {
  BufferRef buffer;
  std::optional<wgpu::Future> mapping;
};

/// Gpu's mutex covers it. Each transfer has chunks of its own, so several can be under way.
class Transfers {
 public:
  Transfers(const Context& context, Queue& queue) : context_(context), queue_(queue) {}

  void write(const BufferRef& buffer, std::span<const std::byte> data, Lock& lock);
  void read(const BufferRef& buffer, std::span<std::byte> data, Lock& lock);

  // The two halves of reading one chunk.
  void request_chunk(Staging& chunk, const BufferRef& buffer, uint64_t offset, uint64_t bytes,
                     Lock& lock);
  void receive_chunk(Staging& chunk, std::span<std::byte> data, Lock& lock);

 private:
  static constexpr size_t kChunks = 3;

  using Chunk = Staging;

  struct Ring {
    std::array<Chunk, kChunks> chunks;
    size_t next = 0;  // An upload goes on where the last one ended, whose chunk may still be busy.
  };

  class Loan;

  void write_chunk(Chunk& chunk, const BufferRef& buffer, uint64_t offset,
                   std::span<const std::byte> part, Lock& lock);
  void reserve(Chunk& chunk, uint64_t bytes, wgpu::BufferUsage usage) const;
  static void start_mapping(Chunk& chunk, wgpu::MapMode mode, uint64_t bytes);
  void finish_mapping(Chunk& chunk, Lock& lock);

  const Context& context_;
  Queue& queue_;
  std::list<Ring> idle_up_;  // The most recently used first.
  std::list<Ring> idle_down_;
};

}  // namespace wgk::gpu
