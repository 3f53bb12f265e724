#include "gpu/verdict.h"

#include <fmt/core.h>

#include "wgk/error.h"

namespace wgk::gpu {

std::shared_ptr<const Verdict> Verdict::on(const wgpu::Device& device,
                                           const std::function<void()>& calls) {
  auto verdict = std::make_shared<Verdict>();
  for (const wgpu::ErrorFilter filter : kFilters) device.PushErrorScope(filter);
  std::exception_ptr thrown;
  try {
    calls();
  } catch (...) {
    thrown = std::current_exception();
  }
  for (size_t i = 0; i < kFilters.size(); ++i) {
    verdict->futures_[i] = device.PopErrorScope(
        wgpu::CallbackMode::AllowSpontaneous,
        [verdict, i](wgpu::PopErrorScopeStatus, wgpu::ErrorType type, wgpu::StringView text) {
          verdict->caught_[i] = {type, std::string(std::string_view(text))};
          --verdict->awaited_;
        });
  }
  if (thrown) std::rethrow_exception(thrown);
  return verdict;
}

std::exception_ptr Verdict::error(std::string_view device_name, std::string_view what) const {
  for (const auto& [type, message] : caught_) {
    if (type == wgpu::ErrorType::OutOfMemory) {
      return std::make_exception_ptr(OutOfMemoryError(
          fmt::format("{} is out of memory while {}: {}", device_name, what, message)));
    }
    if (type != wgpu::ErrorType::NoError) {
      return std::make_exception_ptr(
          DeviceError(fmt::format("WebGPU error while {}: {}", what, message)));
    }
  }
  return nullptr;
}

}  // namespace wgk::gpu
