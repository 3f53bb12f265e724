// Uniform structs live in slots of a few shared buffers. A slot is written once, when its bind
// group is made, so a repeated call uploads nothing.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/context.h"
#include "gpu/fork.h"

namespace wgk::gpu {

class UniformArena {
 public:
  struct Slot {
    uint32_t page = 0;
    uint32_t offset = 0;
    uint32_t bytes = 0;
  };

  /// Copies the contents into a free slot, and points `entry` at it.
  Slot place(const Context& context, std::string_view contents, wgpu::BindGroupEntry& entry);
  /// A later upload to the slot is ordered after the submissions that read it.
  void release(Slot slot);
  /// Sends what was placed since the last time. Must come before the submission that reads it.
  void upload(const Context& context);

 private:
  struct Page {
    Handle<wgpu::Buffer> buffer;
    std::string contents;
    size_t dirty_begin = SIZE_MAX;
    size_t dirty_end = 0;
  };

  std::mutex mutex_;
  std::vector<Page> pages_;
  std::map<uint32_t, std::vector<Slot>> free_;  // By size.
};

struct BindGroup {
  explicit BindGroup(std::shared_ptr<UniformArena> owner) : arena(std::move(owner)) {}
  BindGroup(const BindGroup&) = delete;
  BindGroup& operator=(const BindGroup&) = delete;
  ~BindGroup() {
    for (const UniformArena::Slot slot : slots) arena->release(slot);
  }

  std::shared_ptr<UniformArena> arena;
  std::vector<UniformArena::Slot> slots;
  Handle<wgpu::ComputePipeline> pipeline;
  Handle<wgpu::BindGroup> handle;
};

}  // namespace wgk::gpu
