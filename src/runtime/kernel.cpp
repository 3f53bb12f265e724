#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "runtime/kernel_state.h"
#include "runtime/launch.h"

namespace wgk::runtime {

KernelState::KernelState(std::shared_ptr<DeviceState> device,
                         std::shared_ptr<const package::Package> package)
    : device_(std::move(device)),
      planner_(std::make_shared<plan::Planner>(std::move(package), device_->gpu.info())),
      tuning_(device_->find_tuning(planner_->package(), planner_->device())) {}

std::shared_ptr<const Prepared> KernelState::prepare_tuned(const plan::Request& request) {
  auto tuned = tuning_ ? tuning_(request) : std::nullopt;
  if (!tuned || tuned->variant.empty()) return nullptr;
  tuned->varies.clear();  // The entry was timed with the shaders of this very size.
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

std::shared_ptr<const Prepared> KernelState::prepare(plan::Request request, bool optional) {
  if (auto tuned = prepare_tuned(request)) return tuned;
  std::optional<plan::Plan> planned = make_plan(request, optional);
  if (!planned) return nullptr;
  return std::make_shared<Prepared>(planner_, std::move(request), std::move(*planned),
                                    device_->gpu);
}

std::shared_ptr<const Prepared> KernelState::prepare_once(const Arguments& arguments) {
  std::string key = arguments.key();
  std::unique_lock lock(mutex_);
  if (const auto* found = plans_.find(key)) return *found;
  lock.unlock();
  std::shared_ptr<const Prepared> prepared = prepare(arguments.request());
  lock.lock();
  return plans_.put(std::move(key), std::move(prepared));
}

std::optional<plan::Plan> KernelState::make_plan(const plan::Request& request, bool optional) {
  auto planned = optional ? planner_->plan_if_served(request) : planner_->plan(request);
  const std::scoped_lock lock(mutex_);
  const uint64_t renders = planner_->renders();
  device_->renders += renders - std::exchange(renders_counted_, renders);
  ++device_->plans;
  return planned;
}

bool KernelState::finish_compiling(const Prepared& prepared) {
  try {
    prepared.wait_for_programs(device_->gpu);
    return true;
  } catch (const PackageError& error) {
    // Experimental syntax changes from one Dawn to the next.
    const auto& features = prepared.plan().variant->requirements.features;
    const auto feature = std::ranges::find_if(features, [](const std::string& name) {
      return name.find("experimental") != std::string::npos;
    });
    if (feature == features.end() || !prepared.request().variant.empty()) throw;
    if (!device_->warned_of_experimental_wgsl.exchange(true)) {
      fmt::print(stderr, "wgk: warning: doing without {}, which may be slower, because of {}\n",
                 *feature, error.what());
    }
    const std::scoped_lock lock(mutex_);
    planner_->avoid(*feature);
    plans_.clear();
    return false;
  }
}

std::vector<plan::Verdict> KernelState::judge(const plan::Request& request) {
  return planner_->judge(request);
}

Results KernelState::run(const Call& call, bool poison) {
  const Arguments arguments(manifest(), *device_, call);
  if (Recorder* recorder = Recorder::on(*device_)) return record(*recorder, arguments);
  std::shared_ptr<const Prepared> prepared;
  do {
    prepared = prepare_once(arguments);
  } while (!finish_compiling(*prepared));
  Results results;
  results.tensors_ = launch(device_, *prepared, arguments, poison);
  results.variant_ = {planner_, &prepared->plan().variant->id};
  return results;
}

Results KernelState::record(Recorder& recorder, const Arguments& arguments) {
  // Nothing is compiled yet, since the call may be fused with others; except for a profile's entry,
  // which counts only if it still works.
  const plan::Request request = arguments.request();
  const std::shared_ptr<const Prepared> tuned = prepare_tuned(request);
  const plan::Plan plan = tuned ? tuned->plan() : planner_->plan_without_wgsl(request);
  arguments.check_writes(plan);
  Results results;
  std::vector<Tensor> tensors(manifest().ports.size());
  for (size_t port = 0; port < tensors.size(); ++port) {
    if (!plan.resources[port]) continue;
    if (const Tensor* given = arguments.tensor(port)) {
      tensors[port] = *given;
    } else {
      const plan::TensorLayout& layout = plan.resource(port).layout;
      tensors[port] = Access::new_tensor(device_, layout.dtype, layout.form, layout.shape);
      recorder.made(tensors[port], Recorder::Origin::Result);
    }
    const package::Port& declared = manifest().ports[port];
    if (declared.is_output) results.tensors_.push_back({declared.name, tensors[port]});
  }
  recorder.called(Access::kernel(shared_from_this()), request, plan, tensors);
  results.variant_ = {planner_, &plan.variant->id};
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
  fail<RequestError>("the results have no output {}; they have {}", json_quote(name),
                     list_text(tensors_, std::mem_fn(&Named<Tensor>::name)));
}

Results Kernel::operator()(Tensors inputs, Values attributes, std::vector<Output> outputs) const {
  return run({std::move(inputs), std::move(attributes), std::move(outputs)});
}

Results Kernel::run(const Call& call) const { return state_->run(call); }

std::string Kernel::op_id() const { return state_->manifest().op_id(); }

}  // namespace wgk
