#include "runtime/launch.h"

#include <algorithm>

#include "runtime/convert.h"

namespace wgk::runtime {
namespace {

class Launch {
 public:
  Launch(const std::shared_ptr<DeviceState>& device, const Prepared& prepared,
         const Arguments& arguments, bool poison)
      : device_(device),
        prepared_(prepared),
        plan_(prepared.plan()),
        ports_(prepared.manifest().ports),
        arguments_(arguments),
        poison_(poison),
        storages_(ports_.size()),
        buffers_(plan_.resources.size()) {}

  Tensors run() && {
    // Whatever can refuse the call comes before anything that changes a tensor.
    arguments_.check_writes(plan_);
    for (const plan::ContentCheck& rule : plan_.checks) {
      check_contents(prepared_.manifest(), rule, *Access::storage(*arguments_.tensor(rule.port)));
    }
    for (size_t port = 0; port < ports_.size(); ++port) {
      if (plan_.resources[port]) ports_[port].is_input ? take_input(port) : make_output(port);
    }
    prepared_.pack(storages_, buffers_);
    for (size_t i = ports_.size(); i < buffers_.size(); ++i) {
      if (!buffers_[i] && plan_.resource(i).bound) buffers_[i] = fresh(i);
    }
    const auto wrapped = [](const Storage* storage) { return storage && storage->wrapped; };
    device_->gpu.enqueue(
        prepared_.work(*device_, buffers_, std::ranges::any_of(storages_, wrapped)));
    finish_outputs();
    return std::move(results_);
  }

 private:
  gpu::LeaseRef fresh(size_t resource) {
    const uint64_t bytes = plan_.resource(resource).layout.bytes();
    gpu::LeaseRef lease = device_->gpu.allocate(bytes);
    if (poison_) device_->gpu.write(lease->buffer(), std::vector(bytes, std::byte{0xff}));
    return lease;
  }

  void take_input(size_t port) {
    const Tensor& tensor = *arguments_.tensor(port);
    const plan::Resource& resource = plan_.resource(port);
    storages_[port] = Access::storage(tensor).get();
    if (resource.bound) buffers_[port] = in_form(*storages_[port], resource.layout.form);
    if (ports_[port].is_output) results_.push_back({ports_[port].name, tensor});
  }

  void make_output(size_t port) {
    const plan::TensorLayout& layout = plan_.resource(port).layout;
    const Tensor* given = arguments_.tensor(port);
    if (given == nullptr) {
      buffers_[port] = fresh(port);
      auto storage = std::make_shared<Storage>(device_, buffers_[port], layout.dtype, layout.form,
                                               element_count(layout.shape));
      storages_[port] = storage.get();
      results_.push_back({ports_[port].name, Access::tensor(std::move(storage), layout.shape)});
      return;
    }
    Storage& storage = *Access::storage(*given);
    storages_[port] = &storage;
    // A buffer other than the tensor's own is copied back afterwards.
    if (arguments_.is_shared(port)) {
      buffers_[port] = prepared_.works_in_place(port) ? in_form(storage, layout.form) : fresh(port);
    } else {
      buffers_[port] = storage.form == layout.form ? storage.lease : fresh(port);
    }
    results_.push_back({ports_[port].name, *given});
  }

  void finish_outputs() {
    for (size_t port = 0; port < ports_.size(); ++port) {
      const Tensor* given = arguments_.tensor(port);
      if (given == nullptr || !buffers_[port]) continue;
      const plan::Resource& resource = plan_.resource(port);
      if (!ports_[port].is_output && !resource.written) continue;
      const Storage& storage = *storages_[port];
      if (buffers_[port] != storage.lease) {
        device_->gpu.enqueue(conversion(*device_, storage.dtype, storage.count, *buffers_[port],
                                        resource.layout.form, *storage.lease, storage.form));
      }
      if (!ports_[port].is_output) Access::storage(*given)->forget_contents();
    }
    for (const auto& result : results_) Access::storage(result.value)->forget_contents();
  }

  const std::shared_ptr<DeviceState>& device_;
  const Prepared& prepared_;
  const plan::Plan& plan_;
  const std::vector<package::Port>& ports_;
  const Arguments& arguments_;
  bool poison_;
  std::vector<Storage*> storages_;      // By port.
  std::vector<gpu::LeaseRef> buffers_;  // By resource: what the dispatches bind.
  Tensors results_;
};

}  // namespace

Tensors launch(const std::shared_ptr<DeviceState>& device, const Prepared& prepared,
               const Arguments& arguments, bool poison) {
  return Launch(device, prepared, arguments, poison).run();
}

}  // namespace wgk::runtime
