// What WebGPU made of some calls. Dawn says so at once, and a browser some time later.
#pragma once

#include <webgpu/webgpu_cpp.h>

#include <array>
#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace wgk::gpu {

class Verdict {
 public:
  /// Runs the calls in error scopes, which are per thread and work on a host program's device too.
  /// Never waits.
  static std::shared_ptr<const Verdict> on(const wgpu::Device& device,
                                           const std::function<void()>& calls);

  bool is_in() const { return awaited_ == 0; }
  /// It is in once these are done.
  std::span<const wgpu::Future> futures() const { return futures_; }
  /// Once it is in: a DeviceError, or null. `what` is like "submitting work".
  std::exception_ptr error(std::string_view device_name, std::string_view what) const;

 private:
  /// The innermost comes last. Running out of memory also causes validation errors.
  static constexpr std::array kFilters{wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal,
                                       wgpu::ErrorFilter::OutOfMemory};

  struct Caught {
    wgpu::ErrorType type = wgpu::ErrorType::NoError;
    std::string message;
  };

  std::array<Caught, kFilters.size()> caught_;  // The innermost first.
  std::array<wgpu::Future, kFilters.size()> futures_;
  std::atomic<size_t> awaited_ = kFilters.size();
};

}  // namespace wgk::gpu
