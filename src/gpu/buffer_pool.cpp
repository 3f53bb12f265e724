#include "gpu/buffer_pool.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace wgk::gpu {
namespace {

constexpr uint64_t kGranule = 256;
constexpr uint64_t kSmallBuffer = 1 << 20;  // Dawn rounds these up to a power of two anyway.
constexpr uint64_t kMaxIdleBuffers = 4096;

std::atomic<uint64_t> next_buffer_id = 1;

}  // namespace

Buffer::Buffer(wgpu::Buffer buffer)
    : handle(std::move(buffer)), id(next_buffer_id++), capacity(handle.GetSize()) {}

Lease::Lease(BufferRef buffer, std::shared_ptr<BufferPool> pool, Fit fit)
    : buffer_(std::move(buffer)), pool_(std::move(pool)), id_(buffer_->id), fit_(fit) {}

Lease::~Lease() {
  if (pool_ && !is_forked()) pool_->give_back(std::move(buffer_), fit_);
}

uint64_t Lease::capacity() const { return buffer_->capacity; }
WGPUBuffer Lease::handle() const { return buffer_->handle.Get(); }

uint64_t BufferPool::capacity_for(uint64_t bytes, Fit fit) {
  if (fit != Fit::Loose) return std::max(kGranule, (bytes + kGranule - 1) / kGranule * kGranule);
  if (bytes <= kSmallBuffer) return std::max(kGranule, std::bit_ceil(bytes));
  const uint64_t step = std::bit_floor(bytes) / 8;
  return (bytes + step - 1) / step * step;
}

BufferRef BufferPool::take(uint64_t capacity, Fit fit) {
  const std::scoped_lock lock(mutex_);
  for (auto it = idle_.lower_bound(capacity); it != idle_.end(); ++it) {
    if (it->first > capacity + (fit == Fit::Loose ? capacity / 2 : 0)) break;
    if (it->second.empty()) continue;
    BufferRef buffer = std::move(it->second.back().buffer);
    it->second.pop_back();
    --idle_count_;
    stats_.pooled_bytes -= buffer->capacity;
    count_live(buffer->capacity);
    return buffer;
  }
  return nullptr;
}

void BufferPool::count_new(uint64_t capacity) {
  const std::scoped_lock lock(mutex_);
  ++stats_.allocations;
  count_live(capacity);
}

void BufferPool::count_live(uint64_t capacity) {
  stats_.live_bytes += capacity;
  stats_.peak_bytes = std::max(stats_.peak_bytes, stats_.live_bytes);
}

void BufferPool::give_back(BufferRef buffer, Fit fit) {
  const std::scoped_lock lock(mutex_);
  const uint64_t capacity = buffer->capacity;
  stats_.live_bytes -= capacity;
  if (fit == Fit::Sole) return retired_.push_back({std::move(buffer), epoch_});
  stats_.pooled_bytes += capacity;
  ++idle_count_;
  idle_[capacity].push_back({std::move(buffer), epoch_});
}

bool BufferPool::has_retired() const {
  const std::scoped_lock lock(mutex_);
  return !retired_.empty();
}

bool BufferPool::destroy_retired() {
  const auto is_submitted = [&](const Idle& retired) { return retired.since < epoch_; };
  for (const Idle& retired : retired_) {
    if (is_submitted(retired)) retired.buffer->handle.Destroy();
  }
  return std::erase_if(retired_, is_submitted) > 0;
}

bool BufferPool::exceeds(uint64_t bytes) const {
  return stats_.pooled_bytes > bytes || idle_count_ > kMaxIdleBuffers;
}

bool BufferPool::holds_more_than(uint64_t bytes) const {
  const std::scoped_lock lock(mutex_);
  return exceeds(bytes);
}

void BufferPool::grow_older() {
  const std::scoped_lock lock(mutex_);
  ++epoch_;
}

bool BufferPool::shrink_to(uint64_t bytes, uint64_t min_age) {
  const std::scoped_lock lock(mutex_);
  const bool destroyed = destroy_retired();
  if (!exceeds(bytes)) return destroyed;
  std::vector<Idle*> oldest_first;
  for (auto& [capacity, buffers] : idle_) {
    for (Idle& idle : buffers) {
      if (epoch_ - idle.since >= min_age) oldest_first.push_back(&idle);
    }
  }
  std::ranges::sort(oldest_first, {}, &Idle::since);
  for (Idle* idle : oldest_first) {
    if (!exceeds(bytes)) break;
    // Cached bind groups may still refer to it, so dropping the handle would free nothing.
    idle->buffer->handle.Destroy();
    stats_.pooled_bytes -= idle->buffer->capacity;
    --idle_count_;
    idle->buffer = nullptr;
  }
  for (auto& [capacity, buffers] : idle_) {
    std::erase_if(buffers, [](const Idle& idle) { return idle.buffer == nullptr; });
  }
  return destroyed || !oldest_first.empty();
}

void BufferPool::add_stats(DeviceStats& stats) const {
  const std::scoped_lock lock(mutex_);
  stats.allocations = stats_.allocations;
  stats.live_bytes = stats_.live_bytes;
  stats.peak_bytes = stats_.peak_bytes;
  stats.pooled_bytes = stats_.pooled_bytes;
}

}  // namespace wgk::gpu
