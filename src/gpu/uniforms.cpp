#include "gpu/uniforms.h"

#include <algorithm>
#include <bit>

namespace wgk::gpu {
namespace {

constexpr uint32_t kPageBytes = 64 << 10;
constexpr uint32_t kSlotAlignment = 256;  // The most that a device may ask for.

}  // namespace

UniformArena::Slot UniformArena::place(const Context& context, std::string_view contents,
                                       wgpu::BindGroupEntry& entry) {
  const uint32_t bytes =
      std::max(kSlotAlignment, std::bit_ceil(static_cast<uint32_t>(contents.size())));
  const std::scoped_lock lock(mutex_);
  std::vector<Slot>& slots = free_[bytes];
  if (slots.empty()) {
    constexpr auto kUsage = wgpu::BufferUsage::Uniform | wgpu::BufferUsage::CopyDst;
    Page page{context.create_buffer(kPageBytes, kUsage), std::string(kPageBytes, '\0')};
    for (uint32_t end = kPageBytes; end > 0; end -= bytes) {
      slots.push_back({static_cast<uint32_t>(pages_.size()), end - bytes, bytes});
    }
    pages_.push_back(std::move(page));
  }
  const Slot slot = slots.back();
  slots.pop_back();
  Page& page = pages_[slot.page];
  page.contents.replace(slot.offset, contents.size(), contents);
  page.dirty_begin = std::min<size_t>(page.dirty_begin, slot.offset);
  page.dirty_end = std::max(page.dirty_end, slot.offset + contents.size());
  entry.buffer = page.buffer;
  entry.offset = slot.offset;
  return slot;
}

void UniformArena::release(Slot slot) {
  if (is_forked()) return;
  const std::scoped_lock lock(mutex_);
  free_[slot.bytes].push_back(slot);
}

void UniformArena::upload(const Context& context) {
  const std::scoped_lock lock(mutex_);
  for (Page& page : pages_) {
    if (page.dirty_end == 0) continue;
    context.queue().WriteBuffer(page.buffer, page.dirty_begin, &page.contents[page.dirty_begin],
                                page.dirty_end - page.dirty_begin);
    page.dirty_begin = SIZE_MAX;
    page.dirty_end = 0;
  }
}

}  // namespace wgk::gpu
