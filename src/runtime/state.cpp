#include "runtime/state.h"

namespace wgk::runtime {
namespace {

std::atomic<uint64_t> next_storage_id = 1;

}  // namespace

gpu::WorkRef WorkCache::find(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  const gpu::WorkRef* work = entries_.find(key);
  return work != nullptr ? *work : nullptr;
}

void WorkCache::put(std::string key, gpu::WorkRef work) {
  const std::scoped_lock lock(mutex_);
  entries_.put(std::move(key), std::move(work));
}

void WorkCache::clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
}

Storage::Storage(std::shared_ptr<DeviceState> owner, gpu::LeaseRef memory, DType type, Form layout,
                 uint64_t elements)
    : device(std::move(owner)),
      lease(std::move(memory)),
      id(next_storage_id++),
      dtype(type),
      form(layout),
      count(elements) {}

Storage::~Storage() {
  if (wrapped && !gpu::is_forked()) device->works_on_host_buffers.clear();
}

void Storage::forget_contents() {
  if (is_float(dtype)) return;
  const std::scoped_lock lock(mutex);
  from_host = false;
  summary.reset();
  if (converted) converted->current = false;
}

const View& Access::view(const Tensor& tensor) {
  if (!tensor) throw RequestError("this Tensor is empty: it was never given a value");
  return *tensor.view_;
}

Tensor Access::tensor(std::shared_ptr<Storage> storage, Shape shape) {
  Tensor tensor;
  tensor.view_ = std::make_shared<const View>(View{std::move(storage), std::move(shape)});
  return tensor;
}

Device Access::device(std::shared_ptr<DeviceState> state) {
  return Device(std::make_shared<DeviceHandle>(std::move(state)));
}

Kernel Access::kernel(std::shared_ptr<KernelState> state) {
  Kernel kernel;
  kernel.state_ = std::move(state);
  return kernel;
}

Results Access::results(Tensors tensors) {
  static const auto no_variant = std::make_shared<const std::string>();
  Results results;
  results.tensors_ = std::move(tensors);
  results.variant_ = no_variant;
  return results;
}

Tensor Access::new_tensor(const std::shared_ptr<DeviceState>& device, DType dtype, Form form,
                          Shape shape, gpu::Fit fit) {
  const uint64_t count = element_count(shape);
  gpu::LeaseRef lease = device->gpu.allocate(count * gpu_bytes(dtype, form), fit);
  return tensor(std::make_shared<Storage>(device, std::move(lease), dtype, form, count),
                std::move(shape));
}

}  // namespace wgk::runtime
