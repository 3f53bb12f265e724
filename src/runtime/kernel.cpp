#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "runtime/arguments.h"
#include "runtime/convert.h"
#include "runtime/kernel_state.h"
#include "runtime/stream.h"

namespace wgk::runtime {
namespace {

/// One call on its way into a stream.
class Launch {
 public:
  Launch(Stream& stream, const std::shared_ptr<DeviceState>& device,
         const std::shared_ptr<const Prepared>& prepared, const Arguments& arguments, bool poison)
      : stream_(stream),
        device_(device),
        prepared_(prepared),
        plan_(prepared->plan()),
        ports_(prepared->manifest().ports),
        arguments_(arguments),
        poison_(poison),
        storages_(ports_.size()),
        buffers_(plan_.resources.size()) {}

  Tensors run() && {
    // Whatever can refuse the call comes before anything that changes a tensor.
    for (const plan::ContentCheck& rule : plan_.checks) {
      stream_.check(prepared_, rule, Access::storage(*arguments_.tensor(rule.port)));
    }
    for (size_t port = 0; port < ports_.size(); ++port) {
      if (plan_.resources[port]) ports_[port].is_input ? take_input(port) : make_output(port);
    }
    const std::shared_ptr<Packed> packed = prepared_->packed(storages_, buffers_);
    stream_.require(prepared_, packed);
    for (size_t i = ports_.size(); i < buffers_.size(); ++i) {
      if (!buffers_[i] && plan_.resource(i).bound) buffers_[i] = fresh(i);
      if (buffers_[i]) stream_.use(buffers_[i]);
    }
    if (!stream_.is_dry()) stream_.add(work());
    finish_outputs();
    return std::move(results_);
  }

 private:
  gpu::LeaseRef fresh(size_t resource) {
    const uint64_t bytes = plan_.resource(resource).layout.bytes();
    gpu::LeaseRef lease = stream_.allocate(bytes);
    if (poison_) device_->gpu.write(lease->buffer(), std::vector(bytes, std::byte{0xff}));
    return lease;
  }

  void take_input(size_t port) {
    const Tensor& tensor = *arguments_.tensor(port);
    const plan::Resource& resource = plan_.resource(port);
    storages_[port] = Access::storage(tensor).get();
    if (resource.written && storages_[port]->constant) {
      fail<RequestError>("{}: {} is a constant tensor, and this kernel writes to it",
                         prepared_->manifest().name, ports_[port].name);
    }
    if (resource.bound) buffers_[port] = stream_.in_form(*storages_[port], resource.layout.form);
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
    stream_.use(storage.lease);
    // A buffer other than the tensor's own is copied back afterwards.
    if (arguments_.is_shared(port)) {
      buffers_[port] = works_in_place(port) ? stream_.in_form(storage, layout.form) : fresh(port);
    } else {
      buffers_[port] = storage.form == layout.form ? storage.lease : fresh(port);
    }
    results_.push_back({ports_[port].name, *given});
  }

  /// Whether the variant reads a shared tensor through the output's binding alone.
  bool works_in_place(size_t port) const {
    const package::Port& output = ports_[port];
    if (plan_.resource(*output.may_share).bound || !plan_.resource(port).bound) return false;
    if (!output.overwritten) {
      fail<PackageError>(
          "{}: the variant {} works on {} in place, so that output must be marked \"overwritten\", "
          "or it would be cleared first",
          prepared_->manifest().name, plan_.variant->id, output.name);
    }
    return true;
  }

  gpu::WorkRef work() const {
    std::string key;
    key.reserve(sizeof(uint64_t) * (1 + buffers_.size()));
    add_to_key(key, prepared_->id());
    for (const gpu::LeaseRef& lease : buffers_) add_to_key(key, lease ? lease->id() : 0);
    const auto wrapped = [](const Storage* storage) { return storage && storage->wrapped; };
    WorkCache& cache =
        std::ranges::any_of(storages_, wrapped) ? device_->works_on_host_buffers : device_->works;
    gpu::WorkRef work = cache.find(key);
    if (!work) {
      work = prepared_->bind(buffers_, false);
      cache.put(std::move(key), work);
    }
    return work;
  }

  void finish_outputs() {
    for (size_t port = 0; port < ports_.size(); ++port) {
      const Tensor* given = arguments_.tensor(port);
      if (given == nullptr || !buffers_[port]) continue;
      const plan::Resource& resource = plan_.resource(port);
      if (!ports_[port].is_output && !resource.written) continue;
      const Storage& storage = *storages_[port];
      if (buffers_[port] != storage.lease) {
        stream_.add(conversion(*device_, storage.dtype, storage.count, *buffers_[port],
                               resource.layout.form, *storage.lease, storage.form));
      }
      if (!ports_[port].is_output) stream_.wrote(Access::storage(*given));
    }
    for (const auto& result : results_) stream_.wrote(Access::storage(result.value));
  }

  Stream& stream_;
  const std::shared_ptr<DeviceState>& device_;
  const std::shared_ptr<const Prepared>& prepared_;
  const plan::Plan& plan_;
  const std::vector<package::Port>& ports_;
  const Arguments& arguments_;
  bool poison_;
  std::vector<Storage*> storages_;      // By port.
  std::vector<gpu::LeaseRef> buffers_;  // By resource: what the dispatches bind.
  Tensors results_;
};

}  // namespace

KernelState::KernelState(std::shared_ptr<DeviceState> device,
                         std::shared_ptr<const package::Package> package)
    : device_(std::move(device)),
      planner_(std::make_shared<plan::Planner>(std::move(package), device_->gpu.info())),
      tuning_(device_->find_tuning(planner_->package(), planner_->device())) {}

std::shared_ptr<const Prepared> KernelState::prepare_tuned(const plan::Request& request) {
  auto tuned = tuning_ ? tuning_(request) : std::nullopt;
  if (!tuned || tuned->variant.empty()) return nullptr;
  try {
    auto prepared = prepare(std::move(*tuned));
    prepared->wait_for_programs(device_->gpu);
    return prepared;
  } catch (const RequestError&) {
    return nullptr;
  } catch (const PackageError&) {
    return nullptr;
  }
}

std::shared_ptr<const Prepared> KernelState::prepare(plan::Request request) {
  if (auto tuned = prepare_tuned(request)) return tuned;
  plan::Plan planned = make_plan(request);
  return std::make_shared<Prepared>(planner_, std::move(request), std::move(planned), device_->gpu);
}

plan::Plan KernelState::make_plan(const plan::Request& request) {
  const std::scoped_lock lock(mutex_);
  const uint64_t renders = planner_->renders();
  plan::Plan planned = planner_->plan(request);
  ++device_->plans;
  device_->renders += planner_->renders() - renders;
  return planned;
}

std::vector<plan::Verdict> KernelState::judge(const plan::Request& request) {
  return planner_->judge(request);
}

Results KernelState::run(const Call& call, bool poison) {
  const Arguments arguments(manifest(), *device_, call);
  const std::string key = arguments.key();
  std::shared_ptr<const Prepared> prepared;
  {
    std::unique_lock lock(mutex_);
    if (const auto* found = plans_.find(key)) {
      prepared = *found;
    } else {
      if (tuning_) lock.unlock();  // Trying an entry waits for the compiler.
      prepared = prepare(arguments.request());
      if (!lock) lock.lock();
      plans_.put(key, prepared);
    }
  }
  Results results;
  results.tensors_ = with_stream(*device_, [&](Stream& stream) {
    return Launch(stream, device_, prepared, arguments, poison).run();
  });
  results.variant_ = {planner_, &prepared->plan().variant->id};
  return results;
}

Kernel make_kernel(const Device& device, std::shared_ptr<const package::Package> package) {
  return Access::kernel(std::make_shared<KernelState>(Access::state(device), std::move(package)));
}

}  // namespace wgk::runtime

namespace wgk {

Tensor Results::operator[](std::string_view name) const {
  const auto found = std::ranges::find(tensors_, name, &Named<Tensor>::name);
  if (found != tensors_.end()) return found->value;
  fail<RequestError>("this call has no output {}; it has {}", json_quote(name),
                     list_text(tensors_, std::mem_fn(&Named<Tensor>::name)));
}

Results Kernel::operator()(Tensors inputs, Values attributes, std::vector<Output> outputs) const {
  return run({std::move(inputs), std::move(attributes), std::move(outputs)});
}

Results Kernel::run(const Call& call) const { return state_->run(call); }

std::string Kernel::op_id() const { return state_->manifest().op_id(); }

}  // namespace wgk
