#include "gpu/transfer.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <future>
#include <thread>

#include "gpu/faults.h"

namespace wgk::gpu {
namespace {

constexpr uint64_t kChunkBytes = uint64_t{16} << 20;
constexpr uint64_t kSmallestChunk = uint64_t{64} << 10;
constexpr uint64_t kMaxIdleBytes = 6 * kChunkBytes;  // Each way.

/// One core copies at about half the speed of a PCIe link, and less into untouched pages.
void copy_on_cores(void* to, const void* from, size_t bytes) {
  constexpr size_t kLeastShare = size_t{2} << 20;
  static const size_t most_threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  const size_t threads = std::clamp<size_t>(bytes / kLeastShare, 1, most_threads);
  const auto copy_share = [=](size_t index) {
    const size_t begin = bytes * index / threads;
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                bytes * (index + 1) / threads - begin);
  };
  std::vector<std::future<void>> others;
  for (size_t index = 1; index < threads; ++index) {
    others.push_back(std::async(std::launch::async, copy_share, index));
  }
  copy_share(0);
}

template <class Byte>
std::span<Byte> chunk_at(std::span<Byte> data, uint64_t offset) {
  return data.subspan(offset, std::min<uint64_t>(kChunkBytes, data.size() - offset));
}

bool is_mapped(const BufferRef& buffer) {
  return buffer && buffer->handle.GetMapState() == wgpu::BufferMapState::Mapped;
}

}  // namespace

/// A ring for one transfer. It begins and ends with the lock held.
class Transfers::Loan {
 public:
  Loan(const Context& context, std::list<Ring>& idle) : context_(context), idle_(idle) {
    if (idle_.empty()) idle_.emplace_front();
    taken_.splice(taken_.begin(), idle_, idle_.begin());
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    idle_.splice(idle_.begin(), taken_);
    for (; idle_bytes() > kMaxIdleBytes; idle_.pop_back()) {
      for (const Chunk& chunk : idle_.back().chunks) {
        if (chunk.buffer) chunk.buffer->handle.Destroy();
        if (chunk.mapping) context_.is_done(*chunk.mapping);  // Dawn keeps it until it is asked.
      }
    }
  }

  Ring& ring() { return taken_.front(); }

 private:
  uint64_t idle_bytes() const {
    uint64_t bytes = 0;
    for (const Ring& ring : idle_) {
      for (const Chunk& chunk : ring.chunks) bytes += chunk.buffer ? chunk.buffer->capacity : 0;
    }
    return bytes;
  }

  const Context& context_;
  std::list<Ring>& idle_;
  std::list<Ring> taken_;
};

void Transfers::reserve(Chunk& chunk, uint64_t bytes, wgpu::BufferUsage usage) const {
  if (chunk.buffer && chunk.buffer->capacity >= bytes) return;
  chunk.buffer = std::make_shared<Buffer>(
      context_.create_buffer(std::max(kSmallestChunk, std::bit_ceil(bytes)), usage));
}

void Transfers::start_mapping(Chunk& chunk, wgpu::MapMode mode, uint64_t bytes) {
  chunk.mapping = chunk.buffer->handle.MapAsync(mode, 0, bytes, wgpu::CallbackMode::WaitAnyOnly,
                                                [](wgpu::MapAsyncStatus, wgpu::StringView) {});
}

void Transfers::finish_mapping(Chunk& chunk, Lock& lock) {
  if (!chunk.mapping) return;
  queue_.wait(*chunk.mapping, lock);
  chunk.mapping.reset();
  if (!is_mapped(chunk.buffer)) {
    chunk = {};
    throw DeviceError("a staging buffer could not be mapped");
  }
}

void Transfers::write_chunk(Chunk& chunk, const BufferRef& buffer, uint64_t offset,
                            std::span<const std::byte> part, Lock& lock) {
  const uint64_t bytes = whole_words(part.size());
  finish_mapping(chunk, lock);
  reserve(chunk, bytes, wgpu::BufferUsage::MapWrite | wgpu::BufferUsage::CopySrc);
  if (!is_mapped(chunk.buffer)) {
    start_mapping(chunk, wgpu::MapMode::Write, chunk.buffer->capacity);
    finish_mapping(chunk, lock);
  }
  context_.throw_if_lost();  // It would have no mapped range.
  void* mapped = chunk.buffer->handle.GetMappedRange(0, bytes);
  std::memset(static_cast<char*>(mapped) + part.size(), 0, bytes - part.size());
  context_.unlocked(lock, [&] { copy_on_cores(mapped, part.data(), part.size()); });
  chunk.buffer->handle.Unmap();
  Work work{.commands = {Copy{chunk.buffer, buffer, bytes, 0, offset}}, .targets = {buffer}};
  if (offset > 0) work.sources = {buffer};  // A later chunk does not make up for a failed one.
  queue_.flush_with(std::move(work), lock);
  start_mapping(chunk, wgpu::MapMode::Write, chunk.buffer->capacity);
}

void Transfers::write(const BufferRef& buffer, std::span<const std::byte> data, Lock& lock) {
  queue_.flush(lock);
  Loan loan(context_, idle_up_);
  Ring& ring = loan.ring();
  try {
    for (uint64_t offset = 0; offset < data.size(); offset += kChunkBytes) {
      write_chunk(ring.chunks[ring.next++ % kChunks], buffer, offset, chunk_at(data, offset), lock);
    }
  } catch (...) {
    buffer->fault = std::make_shared<const std::string>("its upload was cut short");
    throw;
  }
}

void Transfers::request_chunk(Chunk& chunk, const BufferRef& buffer, uint64_t offset,
                              uint64_t bytes, Lock& lock) {
  finish_mapping(chunk, lock);  // Left by a read that threw.
  if (is_mapped(chunk.buffer)) chunk.buffer->handle.Unmap();
  reserve(chunk, bytes, wgpu::BufferUsage::MapRead | wgpu::BufferUsage::CopyDst);
  queue_.flush_with({{Copy{buffer, chunk.buffer, bytes, offset}}, {buffer}, {chunk.buffer}}, lock);
  start_mapping(chunk, wgpu::MapMode::Read, bytes);
}

void Transfers::receive_chunk(Chunk& chunk, std::span<std::byte> data, Lock& lock) {
  finish_mapping(chunk, lock);
  queue_.report_errors(lock);
  throw_if_faulty(*chunk.buffer);  // Another thread may have been told the cause.
  const void* mapped = chunk.buffer->handle.GetConstMappedRange(0, whole_words(data.size()));
  context_.unlocked(lock, [&] { copy_on_cores(data.data(), mapped, data.size()); });
  chunk.buffer->handle.Unmap();
}

void Transfers::read(const BufferRef& buffer, std::span<std::byte> data, Lock& lock) {
  if (buffer->fault || data.empty()) queue_.report_errors(lock);  // The cause comes first.
  throw_if_faulty(*buffer);
  Loan loan(context_, idle_down_);
  std::array<Chunk, kChunks>& chunks = loan.ring().chunks;
  const uint64_t count = (data.size() + kChunkBytes - 1) / kChunkBytes;
  for (uint64_t index = 0, requested = 0; index < count; ++index) {
    for (; requested < std::min(count, index + kChunks); ++requested) {
      const uint64_t offset = requested * kChunkBytes;
      request_chunk(chunks[requested % kChunks], buffer, offset,
                    whole_words(chunk_at(data, offset).size()), lock);
    }
    receive_chunk(chunks[index % kChunks], chunk_at(data, index * kChunkBytes), lock);
  }
}

}  // namespace wgk::gpu
