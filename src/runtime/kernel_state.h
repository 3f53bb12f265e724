// A package on a device: turns calls into plans, and plans into queued work.
#pragma once

#include <memory>
#include <mutex>

#include "runtime/arguments.h"
#include "runtime/prepared.h"
#include "runtime/recorder.h"

namespace wgk::runtime {

class KernelState : public std::enable_shared_from_this<KernelState> {
 public:
  KernelState(std::shared_ptr<DeviceState> device, std::shared_ptr<const package::Package> package);

  /// With `poison`, outputs and scratch first get a NaN pattern, so that a test sees an element
  /// that the kernel wrongly claims to write.
  Results run(const Call& call, bool poison = false);

  /// Plans and starts compiling, without any tensor. A later call finds the pipelines made.
  /// With `optional`, a guard's refusal gives null.
  std::shared_ptr<const Prepared> prepare(plan::Request request, bool optional = false);
  /// The same by the profile's entry. Null if it has none, or one that no longer works.
  std::shared_ptr<const Prepared> prepare_tuned(const plan::Request& request);
  /// Waits for a plan's shaders. False if the compiler rejects their experimental WGSL: planning
  /// again then gives another variant.
  bool finish_compiling(const Prepared& prepared);
  /// Only plans, and takes no notice of the profile.
  plan::Plan make_plan(const plan::Request& request) { return make_plan(request, false).value(); }
  std::vector<plan::Verdict> judge(const plan::Request& request);

  const DeviceInfo& device_info() const { return device_->gpu.info(); }
  const plan::Planner& planner() const { return *planner_; }
  const package::Package& package() const { return planner_->package(); }
  const package::Manifest& manifest() const { return planner_->manifest(); }

 private:
  static constexpr size_t kPlans = 1024;

  std::shared_ptr<const Prepared> prepare_once(const Arguments& arguments);
  Results record(Recorder& recorder, const Arguments& arguments);
  std::optional<plan::Plan> make_plan(const plan::Request& request, bool optional);

  std::shared_ptr<DeviceState> device_;
  std::shared_ptr<plan::Planner> planner_;
  const Tuning tuning_;
  gpu::Mutex mutex_;  // For the members below.
  uint64_t renders_counted_ = 0;
  TwoLevelLru<std::shared_ptr<const Prepared>> plans_{kPlans};
};

/// A package that is already loaded, on a device.
Kernel make_kernel(const Device& device, std::shared_ptr<const package::Package> package);

}  // namespace wgk::runtime
