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

#include "gpu/blob_cache.h"
#include "gpu/exit_guard.h"
#include "wgk/device_info.h"
#include "wgk/device_options.h"

namespace wgk::gpu {

inline constexpr std::chrono::milliseconds kWaitSlice{50};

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

  /// Blocks until the future's callback has run, calling on_wait now and then. Throws as
  /// throw_if_failed does.
  void wait(wgpu::Future future) const;
  /// The same without on_wait, for what Dawn answers at once or on a thread of our own.
  void settle(wgpu::Future future) const;
  void on_wait() const;

  /// Has Dawn free what was destroyed before the last submission. It does so only in a tick that is
  /// the first to see a submission end, which never happens in a program that waits for each.
  void collect_garbage() const;

  /// Runs Dawn calls and throws if any of them failed. Error scopes are per thread, and work on a
  /// host program's device too.
  void checked(std::string_view what, const std::function<void()>& calls) const;

  /// Throws if the device is lost, or for an error that no scope caught. That error is reported
  /// once, so only a thread that works for the caller may ask.
  void throw_if_failed() const;

  /// Dawn caches whatever it had to compute, on the thread that asked for it.
  static uint64_t stores_on_this_thread();

  /// What Dawn's callbacks write to. They may outlive the Context.
  struct Shared {
    std::unique_ptr<BlobCache> cache;
    std::mutex mutex;
    std::string loss;
    std::string stray_error;
  };

 private:
  void throw_if_lost() const;
  bool poll(wgpu::Future future) const;
  void spin(wgpu::Future future) const;
  /// Calls on_wait for each slice of waiting. On a fast GPU, a long wait is many short ones.
  void count_waiting(std::chrono::nanoseconds time) const;

  std::shared_ptr<Shared> shared_;
  std::function<void()> on_wait_;
  wgpu::Instance instance_;
  wgpu::Device device_;
  wgpu::Queue queue_;
  DeviceInfo info_;
  std::optional<ExitGuard> exit_guard_;
  mutable std::atomic<bool> timed_waits_ = true;
  mutable std::atomic<int64_t> waited_nanoseconds_ = 0;
};

}  // namespace wgk::gpu
