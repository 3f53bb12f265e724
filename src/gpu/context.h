// A Dawn device, with the two things that every use of it needs: waiting, and catching errors.
#pragma once

#include <webgpu/webgpu_cpp.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "gpu/exit_guard.h"
#include "gpu/open_device.h"
#include "gpu/verdict.h"
#include "wgk/device_info.h"
#include "wgk/device_options.h"

namespace wgk::gpu {

inline constexpr std::chrono::milliseconds kWaitSlice{50};

/// On Gpu's mutex. A function that takes one may let go of it to wait, and holds it again when it
/// returns or throws. Whatever the mutex covers may have changed meanwhile.
using Lock = std::unique_lock<std::mutex>;

class Context {
 public:
  Context(std::unique_ptr<BlobCache> cache, const DeviceOptions& options);
  Context(wgpu::Instance instance, wgpu::Device device, const DeviceOptions& options);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const wgpu::Instance& instance() const { return instance_; }
  const wgpu::Device& device() const { return device_; }
  const wgpu::Queue& queue() const { return queue_; }
  const DeviceInfo& info() const { return info_; }
  DeviceInfo& info() { return info_; }
  /// Whether the device locks itself. A host program's may not.
  bool is_thread_safe() const { return is_thread_safe_; }

  /// Runs `slow` while other threads use the device, if they may.
  void unlocked(Lock& lock, const std::function<void()>& slow) const;

  bool is_done(wgpu::Future future) const;
  /// Waits for the GPU, calling on_wait now and then. Throws if the device is lost.
  void wait(wgpu::Future future, Lock& lock) const;
  /// Waits for an answer that the GPU's work does not hold up.
  void settle(wgpu::Future future) const;
  void settle(const Verdict& verdict) const;
  void on_wait() const;

  /// Set once all that has been submitted is done.
  std::shared_ptr<const std::atomic<bool>> flag_when_done() const;
  /// Waits for such a flag in a way that has Dawn free what was destroyed before. It does so only
  /// in a tick that is the first to see a submission end, and `wait` would see that sooner.
  void collect_garbage(const std::atomic<bool>& done, Lock& lock) const;

  /// Runs Dawn calls, and does not wait to learn whether they failed.
  std::shared_ptr<const Verdict> watched(const std::function<void()>& calls) const;
  /// Runs Dawn calls and throws if any of them failed. For making things, not for the GPU's work.
  void checked(std::string_view what, const std::function<void()>& calls) const;
  wgpu::Buffer create_buffer(uint64_t bytes, wgpu::BufferUsage usage) const;

  void throw_if_lost() const;
  /// The same, or for an error that no scope caught. That error is reported once, so only a thread
  /// that works for the caller may ask.
  void throw_if_failed() const;

 private:
  Context(const Adapter& adapter, std::unique_ptr<BlobCache> cache, const DeviceOptions& options);

  void wait_until(const std::function<bool()>& done, std::optional<wgpu::Future> future) const;
  /// False if the instance has no timed waits.
  bool block_on(wgpu::Future future, std::chrono::nanoseconds time) const;
  /// Calls on_wait for each slice of waiting. On a fast GPU, a long wait is many short ones.
  void count_waiting(std::chrono::nanoseconds time) const;

  std::shared_ptr<Callbacks> callbacks_ = std::make_shared<Callbacks>();
  std::function<void()> on_wait_;
  wgpu::Instance instance_;
  wgpu::Device device_;
  wgpu::Queue queue_ = device_.GetQueue();
  wgpu::Future lost_ = device_.GetLostFuture();
  bool is_thread_safe_ = device_.HasFeature(wgpu::FeatureName::ImplicitDeviceSynchronization);
  DeviceInfo info_;
  std::optional<ExitGuard> exit_guard_;
  mutable std::atomic<bool> timed_waits_ = true;
  mutable std::atomic<uint64_t> uses_ = 0;  // By which a waiting thread notices the others.
};

}  // namespace wgk::gpu
