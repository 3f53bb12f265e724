// A software adapter runs its work on threads of this process. If the process exits with a device
// still open, they crash as the driver's globals are destroyed under them.
#pragma once

#include <webgpu/webgpu_cpp.h>

namespace wgk::gpu {

/// While it lives, `exit` first waits for what has been submitted to the queue.
class ExitGuard {
 public:
  ExitGuard(wgpu::Instance instance, wgpu::Queue queue);
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

 private:
  static void wait_for_all();

  wgpu::Instance instance_;
  wgpu::Queue queue_;
};

}  // namespace wgk::gpu
