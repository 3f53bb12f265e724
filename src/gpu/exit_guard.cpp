#include "gpu/exit_guard.h"

#include <chrono>
#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

namespace wgk::gpu {
namespace {

// In the child of a fork, the driver's threads are gone and the work never ends.
constexpr std::chrono::nanoseconds kLongestWait = std::chrono::seconds(30);

struct Registry {
  std::mutex mutex;
  std::set<const ExitGuard*> guards;
};

Registry& registry() {
  static auto* const all = new Registry;  // Never destroyed: a device may be a global.
  return *all;
}

}  // namespace

ExitGuard::ExitGuard(wgpu::Instance instance, wgpu::Queue queue)
    : instance_(std::move(instance)), queue_(std::move(queue)) {
  const std::scoped_lock lock(registry().mutex);
  // Handlers run in reverse, so this one must be newer than the driver, which may have been
  // unloaded with the last device.
  if (registry().guards.empty()) std::atexit(wait_for_all);
  registry().guards.insert(this);
}

ExitGuard::~ExitGuard() {
  const std::scoped_lock lock(registry().mutex);
  registry().guards.erase(this);
}

void ExitGuard::wait_for_all() {
  const std::scoped_lock lock(registry().mutex);
  for (const ExitGuard* guard : registry().guards) {
    const wgpu::Future done = guard->queue_.OnSubmittedWorkDone(
        wgpu::CallbackMode::WaitAnyOnly, [](wgpu::QueueWorkDoneStatus, wgpu::StringView) {});
    guard->instance_.WaitAny(done, kLongestWait.count());
  }
}

}  // namespace wgk::gpu
