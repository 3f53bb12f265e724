#include "gpu/gpu.h"

#include <algorithm>
#include <mutex>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/compiler.h"
#include "gpu/probe.h"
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

  Context context;
  uint64_t pool_bytes;
  uint64_t max_buffer_bytes;
  std::shared_ptr<BufferPool> pool = std::make_shared<BufferPool>();
  Compiler compiler{context};

  std::mutex mutex;  // For the queue, the transfers and each buffer's fault.
  Queue queue{context, *pool, pool_bytes};
  Transfers transfers{context, queue};
};

Gpu::Gpu(std::unique_ptr<BlobCache> cache, const DeviceOptions& options) {
  DriverUse::begin_for_good();
  parts_ = std::make_unique<Parts>(options, std::move(cache));
}

Gpu::Gpu(WGPUInstance instance, WGPUDevice device, const DeviceOptions& options) {
  if (instance == nullptr || device == nullptr) {
    throw RequestError("a shared device needs both its instance and its device");
  }
  DriverUse::begin_for_good();
  parts_ = std::make_unique<Parts>(options, wgpu::Instance(instance), wgpu::Device(device));
}

Gpu::~Gpu() {
  if (is_forked()) {
    [[maybe_unused]] const Parts* const abandoned = parts_.release();
    return;
  }
  try {
    Lock lock(parts_->mutex);
    parts_->queue.drain(lock);  // A host program may be waiting for results in its own buffers.
  } catch (...) {
    return;  // No tensor is left to which the error could matter.
  }
}

Gpu::Parts& Gpu::usable_parts() const {
  refuse_if_forked();
  return *parts_;
}

const DeviceInfo& Gpu::info() const { return parts_->context.info(); }
void Gpu::set_multiprocessors(uint32_t count) { parts_->context.info().multiprocessors = count; }
WGPUInstance Gpu::instance() const { return usable_parts().context.instance().Get(); }
WGPUDevice Gpu::device() const { return usable_parts().context.device().Get(); }

DeviceStats Gpu::stats() const {
  Parts& parts = usable_parts();
  const Lock lock(parts.mutex);
  DeviceStats stats;
  parts.pool->add_stats(stats);
  parts.compiler.add_stats(stats);
  parts.queue.add_stats(stats);
  return stats;
}

LeaseRef Gpu::allocate(uint64_t bytes, Fit fit) {
  Parts& parts = usable_parts();
  if (bytes > parts.max_buffer_bytes) {
    fail<RequestError>("a tensor of {} bytes ({}) exceeds the device's maxBufferSize of {} ({})",
                       bytes, bytes_text(bytes), parts.max_buffer_bytes,
                       bytes_text(parts.max_buffer_bytes));
  }
  const uint64_t capacity = std::min(BufferPool::capacity_for(bytes, fit), parts.max_buffer_bytes);
  BufferRef buffer = parts.pool->take(capacity, fit);
  if (!buffer) {
    Lock lock(parts.mutex);
    if (parts.pool->has_retired() || parts.pool->holds_more_than(parts.pool_bytes)) {
      parts.queue.shrink_pool(parts.pool_bytes, lock);
    }
    try {
      buffer = std::make_shared<Buffer>(parts.context.create_buffer(capacity, kTensorUsage));
    } catch (const OutOfMemoryError&) {
      parts.queue.free_pool(lock);
      buffer = std::make_shared<Buffer>(parts.context.create_buffer(capacity, kTensorUsage));
    }
    parts.pool->count_new(capacity);
  }
  return std::make_shared<const Lease>(std::move(buffer), parts.pool, fit);
}

LeaseRef Gpu::adopt(WGPUBuffer handle, uint64_t bytes) {
  Parts& parts = usable_parts();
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
  const Lock lock(parts.mutex);
  parts.context.checked("sharing a buffer", [&] {
    const wgpu::CommandEncoder encoder = parts.context.device().CreateCommandEncoder();
    encoder.ClearBuffer(buffer->handle, 0, 0);
    encoder.Finish();
  });
  return std::make_shared<const Lease>(std::move(buffer), nullptr);
}

void Gpu::trim() {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex);
  parts.queue.free_pool(lock);
}

std::shared_ptr<Program> Gpu::compile(const std::string& key, const std::string& wgsl,
                                      std::vector<Slot> layout, const std::string& label) {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex, std::defer_lock);
  if (!parts.context.is_thread_safe()) lock.lock();
  return parts.compiler.compile(key, wgsl, std::move(layout), label);
}

void Gpu::wait_for(const Program& program) { usable_parts().compiler.wait_for(program); }

void Gpu::wait_for_compiler() { usable_parts().compiler.wait_until_idle(); }

void Gpu::enqueue(WorkRef work) {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex);
  parts.queue.flush_if_full(lock);
  parts.queue.add(std::move(work));
}

void Gpu::submit(std::span<const WorkRef> works, Start start) {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex);
  parts.queue.add_all(works, start);
  if (!parts.queue.is_held()) parts.queue.flush(lock);
}

void Gpu::flush() {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex);
  parts.queue.flush(lock);
}

void Gpu::finish() {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex);
  parts.queue.drain(lock);
  parts.queue.report_errors(lock);
}

void Gpu::mark_uncomputed(const BufferRef& buffer, std::string reason) {
  const Lock lock(usable_parts().mutex);
  buffer->fault = std::make_shared<const std::string>(std::move(reason));
}

void Gpu::write(const BufferRef& buffer, std::span<const std::byte> data) {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex);
  if (data.size() > Queue::kMaxInlineWrite) {
    parts.transfers.write(buffer, data, lock);
  } else {
    parts.queue.add_write(buffer, data, lock);
  }
}

void Gpu::read(const BufferRef& buffer, std::span<std::byte> data) {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex);
  parts.transfers.read(buffer, data, lock);
}

void Gpu::begin_read(std::shared_ptr<Staging>& staging, const BufferRef& buffer, uint64_t bytes) {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex);
  if (!staging) staging = std::make_shared<Staging>();
  parts.transfers.request_chunk(*staging, buffer, 0, whole_words(bytes), lock);
}

void Gpu::finish_read(Staging& staging, std::span<std::byte> data) {
  Parts& parts = usable_parts();
  Lock lock(parts.mutex);
  parts.transfers.receive_chunk(staging, data, lock);
}

std::vector<double> Gpu::time(uint32_t marks,
                              const std::function<void(const std::function<void()>&)>& work) {
  Parts& parts = usable_parts();
  if (!info().features.contains("timestamp-query")) {
    fail<RequestError>("{} cannot time work: it lacks the feature timestamp-query", info().name);
  }
  const auto timestamps = std::make_shared<Timestamps>();
  Lock lock(parts.mutex);
  parts.context.checked("creating timestamps", [&] {
    const wgpu::QuerySetDescriptor descriptor{.type = wgpu::QueryType::Timestamp, .count = marks};
    timestamps->set = parts.context.device().CreateQuerySet(&descriptor);
  });
  const auto resolved = std::make_shared<Buffer>(parts.context.create_buffer(
      marks * sizeof(uint64_t), wgpu::BufferUsage::QueryResolve | wgpu::BufferUsage::CopySrc));
  parts.queue.flush(lock);
  parts.queue.hold(true);
  lock.unlock();

  uint32_t made = 0;
  std::exception_ptr thrown;
  try {
    work([&] { enqueue(std::make_shared<Work>(Work{{Mark{timestamps, made++}}})); });
  } catch (...) {
    thrown = std::current_exception();
  }
  refuse_if_forked();  // `work` may have forked.
  lock.lock();
  parts.queue.hold(false);
  if (thrown) std::rethrow_exception(thrown);

  parts.queue.flush_with({{Resolve{timestamps, made, resolved}}, {}, {resolved}}, lock);
  std::vector<uint64_t> nanoseconds(made);
  parts.transfers.read(resolved, std::as_writable_bytes(std::span(nanoseconds)), lock);
  std::vector<double> seconds;
  for (size_t i = 1; i < made; ++i) {
    const uint64_t end = std::max(nanoseconds[i], nanoseconds[i - 1]);
    seconds.push_back(static_cast<double>(end - nanoseconds[i - 1]) * 1e-9);
  }
  return seconds;
}

}  // namespace wgk::gpu
