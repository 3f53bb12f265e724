// If the process exits with a device still open, threads that are compiling, or running a software
// adapter's work, crash as the driver's globals are destroyed under them.
#pragma once

#include <chrono>
#include <functional>

namespace wgk::gpu {

/// While it lives, `exit` first calls `wait`, except in a forked child.
class ExitGuard {
 public:
  static constexpr std::chrono::nanoseconds kLongestWait = std::chrono::seconds(30);

  explicit ExitGuard(std::function<void()> wait);
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

  /// Exit handlers run newest first. This puts the guards before all globals that exist by now.
  static void renew();

 private:
  static void wait_for_all();

  std::function<void()> wait_;
};

}  // namespace wgk::gpu
