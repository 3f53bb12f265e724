// Freed GPU buffers, kept for the next tensor of about their size.
#pragma once

#include <webgpu/webgpu_cpp.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "gpu/gpu.h"

namespace wgk::gpu {

struct Buffer {
  explicit Buffer(wgpu::Buffer buffer);

  Handle<wgpu::Buffer> handle;
  uint64_t id;
  uint64_t capacity;
  /// Why its contents are not what the caller asked for, if they are not.
  std::shared_ptr<const std::string> fault;
};

/// WebGPU copies and clears whole words.
constexpr uint64_t whole_words(uint64_t bytes) { return (bytes + 3) / 4 * 4; }

/// Bookkeeping only. It has its own lock, so that freeing a tensor never waits for the GPU.
class BufferPool {
 public:
  /// Large sizes step by eighths of a power of two, so that nearby lengths share buffers.
  static uint64_t capacity_for(uint64_t bytes, Fit fit = Fit::Loose);

  /// A free buffer of this capacity or, if loose, up to half as much again, or null.
  BufferRef take(uint64_t capacity, Fit fit = Fit::Loose);
  void count_new(uint64_t capacity);
  void give_back(BufferRef buffer, Fit fit);
  /// Whether there are Sole buffers that wait to be destroyed.
  bool has_retired() const;

  bool holds_more_than(uint64_t bytes) const;
  /// Called just before each submission. A buffer's age is the number of these since it was freed,
  /// so one of age 1 or more is in no command that is still to be submitted.
  void grow_older();
  /// Destroys the retired buffers that are old enough, and the oldest idle ones of at least
  /// `min_age` until `bytes` are left. False if none.
  bool shrink_to(uint64_t bytes, uint64_t min_age);

  void add_stats(DeviceStats& stats) const;

 private:
  struct Idle {
    BufferRef buffer;
    uint64_t since;
  };

  void count_live(uint64_t capacity);
  bool destroy_retired();
  bool exceeds(uint64_t bytes) const;

  mutable std::mutex mutex_;
  std::map<uint64_t, std::vector<Idle>> idle_;  // By capacity, the most recently freed last.
  std::vector<Idle> retired_;
  uint64_t epoch_ = 0;
  uint64_t idle_count_ = 0;
  DeviceStats stats_;
};

}  // namespace wgk::gpu
