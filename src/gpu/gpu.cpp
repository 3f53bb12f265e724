#include "gpu/gpu.h"

#include <dawn/native/DawnNative.h>

#include <algorithm>
#include <mutex>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/transfer.h"

namespace wgk::gpu {
namespace {

constexpr wgpu::BufferUsage kTensorUsage =
    wgpu::BufferUsage::Storage | wgpu::BufferUsage::CopySrc | wgpu::BufferUsage::CopyDst;

}  // namespace

struct Gpu::Parts {
  template <class... Handles>
  explicit Parts(const DeviceOptions& options, Handles... handles)
      : context(std::move(handles)..., options),
        pool_bytes(options.pool_bytes),
        max_buffer_bytes(context.info().limits.at("maxBufferSize")) {}

  BufferRef create(uint64_t capacity, wgpu::BufferUsage usage) const {
    const wgpu::BufferDescriptor descriptor{.usage = usage, .size = capacity};
    wgpu::Buffer buffer;
    context.checked("allocating " + bytes_text(capacity),
                    [&] { buffer = context.device().CreateBuffer(&descriptor); });
    return std::make_shared<Buffer>(std::move(buffer));
  }

  void shrink_pool(uint64_t bytes) {
    pool->grow_older();
    queue.flush();
    queue.shrink_pool(bytes, 1);
  }

  /// One round frees the buffers, and the next the blocks of which small ones were part.
  void free_pool() {
    shrink_pool(0);
    for (int round = 0; round < 2; ++round) {
      queue.finish();
      dawn::native::ReduceMemoryUsage(context.device().Get());
      queue.flush([](const wgpu::CommandEncoder&) {});
      context.collect_garbage();
    }
  }

  Context context;
  uint64_t pool_bytes;
  uint64_t max_buffer_bytes;
  std::shared_ptr<BufferPool> pool = std::make_shared<BufferPool>();
  Compiler compiler{context};

  std::mutex mutex;  // For the queue, the transfers and each buffer's fault.
  Queue queue{context, *pool, pool_bytes};
  Transfers transfers{context, queue};
};

Gpu::Gpu(std::unique_ptr<BlobCache> cache, const DeviceOptions& options)
    : parts_(std::make_unique<Parts>(options, std::move(cache))) {}

Gpu::Gpu(WGPUInstance instance, WGPUDevice device, const DeviceOptions& options) {
  if (instance == nullptr || device == nullptr) {
    throw RequestError("a shared device needs both its instance and its device");
  }
  parts_ = std::make_unique<Parts>(options, wgpu::Instance(instance), wgpu::Device(device));
}

Gpu::~Gpu() {
  try {
    parts_->queue.finish();  // A host program may be waiting for results in its own buffers.
  } catch (...) {
    return;  // No tensor is left to which the error could matter.
  }
}

const DeviceInfo& Gpu::info() const { return parts_->context.info(); }
WGPUInstance Gpu::instance() const { return parts_->context.instance().Get(); }
WGPUDevice Gpu::device() const { return parts_->context.device().Get(); }

DeviceStats Gpu::stats() const {
  const std::scoped_lock lock(parts_->mutex);
  DeviceStats stats;
  parts_->pool->add_stats(stats);
  parts_->compiler.add_stats(stats);
  parts_->queue.add_stats(stats);
  return stats;
}

LeaseRef Gpu::allocate(uint64_t bytes, Fit fit) {
  Parts& parts = *parts_;
  if (bytes > parts.max_buffer_bytes) {
    fail<RequestError>("a tensor of {} bytes ({}) exceeds the device's maxBufferSize of {} ({})",
                       bytes, bytes_text(bytes), parts.max_buffer_bytes,
                       bytes_text(parts.max_buffer_bytes));
  }
  const uint64_t capacity = std::min(BufferPool::capacity_for(bytes, fit), parts.max_buffer_bytes);
  BufferRef buffer = parts.pool->take(capacity, fit);
  if (!buffer) {
    const std::scoped_lock lock(parts.mutex);
    if (parts.pool->has_retired() || parts.pool->holds_more_than(parts.pool_bytes)) {
      parts.shrink_pool(parts.pool_bytes);
    }
    try {
      buffer = parts.create(capacity, kTensorUsage);
    } catch (const OutOfMemoryError&) {
      parts.free_pool();
      buffer = parts.create(capacity, kTensorUsage);
    }
    parts.pool->count_new(capacity);
  }
  return std::make_shared<const Lease>(std::move(buffer), parts.pool, fit);
}

LeaseRef Gpu::adopt(WGPUBuffer handle, uint64_t bytes) {
  if (handle == nullptr) throw RequestError("the shared buffer is null");
  auto buffer = std::make_shared<Buffer>(wgpu::Buffer(handle));
  if ((buffer->handle.GetUsage() & kTensorUsage) != kTensorUsage) {
    throw RequestError("a shared buffer needs the usages Storage, CopySrc and CopyDst");
  }
  if (buffer->capacity < whole_words(bytes)) {
    fail<RequestError>("the shared buffer has {} bytes, and the tensor needs {}", buffer->capacity,
                       whole_words(bytes));
  }
  // A buffer of another device would otherwise fail a whole batch later.
  const std::scoped_lock lock(parts_->mutex);
  parts_->context.checked("sharing a buffer", [&] {
    const wgpu::CommandEncoder encoder = parts_->context.device().CreateCommandEncoder();
    encoder.ClearBuffer(buffer->handle, 0, 0);
    encoder.Finish();
  });
  return std::make_shared<const Lease>(std::move(buffer), nullptr);
}

void Gpu::trim() {
  const std::scoped_lock lock(parts_->mutex);
  parts_->free_pool();
}

std::shared_ptr<Program> Gpu::compile(const std::string& key, const std::string& wgsl,
                                      std::vector<Slot> layout, const std::string& label) {
  std::unique_lock lock(parts_->mutex, std::defer_lock);
  if (!parts_->compiler.has_threads()) lock.lock();
  return parts_->compiler.compile(key, wgsl, std::move(layout), label);
}

void Gpu::wait_for(const Program& program) { parts_->compiler.wait_for(program); }

void Gpu::wait_for_compiler() { parts_->compiler.wait_until_idle(); }

void Gpu::enqueue(WorkRef work) {
  const std::scoped_lock lock(parts_->mutex);
  parts_->queue.flush_if_full();
  parts_->queue.add(std::move(work));
}

void Gpu::submit(std::span<const WorkRef> works, Start start) {
  const std::scoped_lock lock(parts_->mutex);
  parts_->queue.add_all(works, start);
  if (!parts_->queue.is_held()) parts_->queue.flush();
}

void Gpu::flush() {
  const std::scoped_lock lock(parts_->mutex);
  parts_->queue.flush();
}

void Gpu::finish() {
  const std::scoped_lock lock(parts_->mutex);
  parts_->queue.finish();
}

void Gpu::mark_uncomputed(const BufferRef& buffer, std::string reason) {
  const std::scoped_lock lock(parts_->mutex);
  buffer->fault = std::make_shared<const std::string>(std::move(reason));
}

void Gpu::write(const BufferRef& buffer, std::span<const std::byte> data) {
  const std::scoped_lock lock(parts_->mutex);
  if (data.size() > Queue::kMaxInlineWrite) {
    parts_->transfers.write(buffer, data);
  } else {
    parts_->queue.flush_if_full();
    parts_->queue.add_write(buffer, data);
  }
}

void Gpu::read(const BufferRef& buffer, std::span<std::byte> data) {
  const std::scoped_lock lock(parts_->mutex);
  parts_->transfers.read(buffer, data);
}

std::vector<double> Gpu::time(uint32_t marks,
                              const std::function<void(const std::function<void()>&)>& work) {
  Parts& parts = *parts_;
  if (!info().features.contains("timestamp-query")) {
    fail<RequestError>("{} cannot time work: it lacks the feature timestamp-query", info().name);
  }
  const auto timestamps = std::make_shared<Timestamps>();
  std::unique_lock lock(parts.mutex);
  parts.context.checked("creating timestamps", [&] {
    const wgpu::QuerySetDescriptor descriptor{.type = wgpu::QueryType::Timestamp, .count = marks};
    timestamps->set = parts.context.device().CreateQuerySet(&descriptor);
  });
  const BufferRef resolved = parts.create(
      marks * sizeof(uint64_t), wgpu::BufferUsage::QueryResolve | wgpu::BufferUsage::CopySrc);
  parts.queue.flush();
  parts.queue.hold(true);
  lock.unlock();

  uint32_t made = 0;
  std::exception_ptr thrown;
  try {
    work([&] { enqueue(std::make_shared<Work>(Work{{Mark{timestamps, made++}}})); });
  } catch (...) {
    thrown = std::current_exception();
  }
  lock.lock();
  parts.queue.hold(false);
  if (thrown) std::rethrow_exception(thrown);

  parts.queue.flush([&](const wgpu::CommandEncoder& encoder) {
    encoder.ResolveQuerySet(timestamps->set, 0, made, resolved->handle, 0);
  });
  std::vector<uint64_t> nanoseconds(made);
  parts.transfers.read(resolved, std::as_writable_bytes(std::span(nanoseconds)));
  std::vector<double> seconds;
  for (size_t i = 1; i < made; ++i) {
    const uint64_t end = std::max(nanoseconds[i], nanoseconds[i - 1]);
    seconds.push_back(static_cast<double>(end - nanoseconds[i - 1]) * 1e-9);
  }
  return seconds;
}

}  // namespace wgk::gpu
