// A package on a device: turns calls into plans, and plans into queued work.
#pragma once

#include <memory>
#include <mutex>

#include "runtime/prepared.h"

namespace wgk::runtime {

class KernelState {
 public:
  KernelState(std::shared_ptr<DeviceState> device, std::shared_ptr<const package::Package> package);

  /// With `poison`, outputs and scratch first get a NaN pattern, so that a test sees an element
  /// that the kernel wrongly claims to write.
  Results run(const Call& call, bool poison = false);

  /// Plans and starts compiling, without any tensor. A later call finds the pipelines made.
  std::shared_ptr<const Prepared> prepare(plan::Request request);
  /// The same by the profile's entry. Null if it has none, or one that no longer works.
  std::shared_ptr<const Prepared> prepare_tuned(const plan::Request& request);
  /// Only plans, and takes no notice of the profile.
  plan::Plan make_plan(const plan::Request& request);
  std::vector<plan::Verdict> judge(const plan::Request& request);

  const package::Package& package() const { return planner_->package(); }
  const package::Manifest& manifest() const { return planner_->manifest(); }

 private:
  static constexpr size_t kPlans = 1024;

  std::shared_ptr<DeviceState> device_;
  std::shared_ptr<plan::Planner> planner_;
  const Tuning tuning_;
  std::recursive_mutex mutex_;  // For the planner and the plans.
  TwoLevelLru<std::shared_ptr<const Prepared>> plans_{kPlans};
};

/// A package that is already loaded, on a device.
Kernel make_kernel(const Device& device, std::shared_ptr<const package::Package> package);

}  // namespace wgk::runtime
