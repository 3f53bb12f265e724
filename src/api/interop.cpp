#include "wgk/interop.h"

#include "runtime/state.h"
#include "store/measures.h"
#include "store/profile.h"

namespace wgk::interop {

using runtime::Access;

Device wrap_device(WGPUInstance instance, WGPUDevice device, const DeviceOptions& options) {
  const auto state = std::make_shared<runtime::DeviceState>(store::stored_tunings(options),
                                                            instance, device, options);
  store::measure(state->gpu, options);
  return Access::device(state);
}

Tensor wrap_buffer(const Device& device, WGPUBuffer buffer, DType dtype, Shape shape) {
  const auto& state = Access::state(device);
  const uint64_t count = element_count(shape);
  auto storage = std::make_shared<runtime::Storage>(
      state, state->gpu.adopt(buffer, count * gpu_bytes(dtype)), dtype, Form::Plain, count);
  storage->wrapped = true;
  storage->host_access = true;
  return Access::tensor(std::move(storage), std::move(shape));
}

WGPUInstance instance_of(const Device& device) { return Access::state(device)->gpu.instance(); }

WGPUDevice device_of(const Device& device) { return Access::state(device)->gpu.device(); }

WGPUBuffer buffer_of(const Tensor& tensor) {
  runtime::Storage& storage = *Access::storage(tensor);
  storage.host_access = !storage.constant;
  storage.device->gpu.flush();
  return storage.lease->handle();
}

}  // namespace wgk::interop
