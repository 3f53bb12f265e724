#include "gpu/context.h"

#include <dawn/native/DawnNative.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/describe.h"

namespace wgk::gpu {
namespace {

using Clock = std::chrono::steady_clock;

/// Sleeping and waking would add a tenth to a short run, so a wait starts with a spin.
constexpr std::chrono::nanoseconds kSpinTime = std::chrono::milliseconds(1);
/// While Dawn blocks on a Vulkan fence, it holds a lock that every submission needs.
constexpr std::chrono::nanoseconds kLongestBlock = std::chrono::milliseconds(1);
constexpr std::chrono::nanoseconds kShortestSleep = std::chrono::microseconds(20);

}  // namespace

Context::Context(std::unique_ptr<BlobCache> cache, const DeviceOptions& options)
    : Context(choose_adapter(options.adapter), std::move(cache), options) {}

Context::Context(const Adapter& adapter, std::unique_ptr<BlobCache> cache,
                 const DeviceOptions& options)
    : on_wait_(options.on_wait),
      instance_(adapter.instance),
      device_(open_device(adapter, options, std::move(cache), callbacks_)),
      info_(describe(instance_, device_)) {
  if (!info_.is_software()) return;
  exit_guard_.emplace([this] {
    block_on(queue_.OnSubmittedWorkDone(wgpu::CallbackMode::WaitAnyOnly,
                                        [](wgpu::QueueWorkDoneStatus, wgpu::StringView) {}),
             ExitGuard::kLongestWait);
  });
}

Context::Context(wgpu::Instance instance, wgpu::Device device, const DeviceOptions& options)
    : on_wait_(options.on_wait),
      instance_(std::move(instance)),
      device_(std::move(device)),
      info_(describe(instance_, device_)) {
  check_host_device(device_);
}

void Context::unlocked(Lock& lock, const std::function<void()>& slow) const {
  if (!is_thread_safe_) return slow();
  lock.unlock();
  try {
    slow();
  } catch (...) {
    lock.lock();
    throw;
  }
  lock.lock();
}

bool Context::is_done(wgpu::Future future) const {
  return instance_.WaitAny(future, 0) == wgpu::WaitStatus::Success;
}

bool Context::block_on(wgpu::Future future, std::chrono::nanoseconds time) const {
  if (timed_waits_ && instance_.WaitAny(future, time.count()) == wgpu::WaitStatus::Error) {
    timed_waits_ = false;  // A host program's instance may lack TimedWaitAny.
  }
  return timed_waits_;
}

void Context::wait_until(const std::function<bool()>& done,
                         std::optional<wgpu::Future> future) const {
  const uint64_t uses = uses_;
  const Clock::time_point start = Clock::now();
  for (Clock::time_point now = start; !done();) {
    const std::chrono::nanoseconds waited = now - start;
    if (info_.is_software() || waited > kSpinTime) {  // A software adapter needs the core.
      throw_if_lost();
      // Blocking wakes soonest. Once another thread has used the device, poll instead.
      const bool blocked = future && uses_ == uses && block_on(*future, kLongestBlock);
      if (!blocked) {
        std::this_thread::sleep_for(std::clamp(waited / 50, kShortestSleep, kLongestBlock));
      }
    }
    const Clock::time_point before = std::exchange(now, Clock::now());
    count_waiting(now - before);
  }
  throw_if_lost();
}

void Context::wait(wgpu::Future future, Lock& lock) const {
  unlocked(lock, [&] { wait_until([&] { return is_done(future); }, future); });
}

void Context::settle(wgpu::Future future) const {
  while (!is_done(future)) {
    if (!block_on(future, kWaitSlice)) std::this_thread::sleep_for(kShortestSleep);
  }
}

void Context::settle(const Verdict& verdict) const {
  if (verdict.is_in()) return;
  for (const wgpu::Future future : verdict.futures()) settle(future);
}

void Context::count_waiting(std::chrono::nanoseconds time) const {
  thread_local std::chrono::nanoseconds waited{0};
  waited += time;
  if (waited < kWaitSlice) return;
  waited = {};
  on_wait();
}

void Context::on_wait() const {
  if (on_wait_) on_wait_();
}

std::shared_ptr<const std::atomic<bool>> Context::flag_when_done() const {
  auto flag = std::make_shared<std::atomic<bool>>(false);
  queue_.OnSubmittedWorkDone(wgpu::CallbackMode::AllowSpontaneous,
                             [flag](wgpu::QueueWorkDoneStatus, wgpu::StringView) { *flag = true; });
  return flag;
}

void Context::collect_garbage(const std::atomic<bool>& done, Lock& lock) const {
  const auto tick = [&] {
    dawn::native::DeviceTick(device_.Get());
    return done.load();
  };
  unlocked(lock, [&] { wait_until(tick, std::nullopt); });
}

std::shared_ptr<const Verdict> Context::watched(const std::function<void()>& calls) const {
  ++uses_;
  return Verdict::on(device_, calls);
}

void Context::checked(std::string_view what, const std::function<void()>& calls) const {
  const auto verdict = watched(calls);
  settle(*verdict);
  throw_if_lost();
  if (const auto error = verdict->error(info_.name, what)) std::rethrow_exception(error);
}

wgpu::Buffer Context::create_buffer(uint64_t bytes, wgpu::BufferUsage usage) const {
  const wgpu::BufferDescriptor descriptor{.usage = usage, .size = bytes};
  wgpu::Buffer buffer;
  checked("allocating " + bytes_text(bytes), [&] { buffer = device_.CreateBuffer(&descriptor); });
  return buffer;
}

void Context::throw_if_lost() const {
  if (!is_done(lost_)) return;
  const std::scoped_lock lock(callbacks_->mutex);
  const std::string& loss = callbacks_->loss;
  fail<DeviceLostError>("the device {} is lost{}{}", info_.name, loss.empty() ? "" : ": ", loss);
}

void Context::throw_if_failed() const {
  throw_if_lost();
  const std::scoped_lock lock(callbacks_->mutex);
  if (!callbacks_->stray_error.empty()) {
    fail<DeviceError>("WebGPU reported an error: {}", std::exchange(callbacks_->stray_error, {}));
  }
}

}  // namespace wgk::gpu
