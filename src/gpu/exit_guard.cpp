#include "gpu/exit_guard.h"

#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

#include "gpu/fork.h"

namespace wgk::gpu {
namespace {

struct Registry {
  std::mutex mutex;
  std::set<const ExitGuard*> guards;
};

Registry& registry() {
  static auto* const all = new Registry;  // Never destroyed: a device may be a global.
  return *all;
}

}  // namespace

ExitGuard::ExitGuard(std::function<void()> wait) : wait_(std::move(wait)) {
  const std::scoped_lock lock(registry().mutex);
  // The driver may have been unloaded with the last device, and loaded again.
  if (registry().guards.empty()) renew();
  registry().guards.insert(this);
}

ExitGuard::~ExitGuard() {
  const std::scoped_lock lock(registry().mutex);
  registry().guards.erase(this);
}

void ExitGuard::renew() { std::atexit(wait_for_all); }

void ExitGuard::wait_for_all() {
  if (is_forked()) return;
  const std::scoped_lock lock(registry().mutex);
  for (const ExitGuard* guard : registry().guards) guard->wait_();
  registry().guards.clear();  // Older registrations of this handler have nothing left to do.
}

}  // namespace wgk::gpu
