#include "gpu/open_device.h"

#include <dawn/native/DawnNative.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/describe.h"

namespace wgk::gpu {
namespace {

thread_local uint64_t stores = 0;

std::vector<wgpu::FeatureName> wanted_features(const wgpu::Adapter& adapter,
                                               std::vector<std::string> disabled) {
  const auto name_of = [](const auto& feature) { return feature.second; };
  for (const std::string& name : disabled) {
    if (name != "all" && std::ranges::find(kFeatures, name, name_of) == kFeatures.end()) {
      fail<RequestError>("there is no feature \"{}\" to disable; the features are {}", name,
                         list_text(kFeatures, name_of));
    }
  }
  const auto is_disabled = [&](std::string_view name) {
    return std::ranges::find(disabled, name) != disabled.end();
  };
  std::vector<wgpu::FeatureName> features;
  for (const auto& [feature, name] : kFeatures) {
    // Timestamps change no kernel, and the other subgroup features would bring subgroups back.
    const bool off = is_disabled(name) ||
                     (is_disabled("all") && feature != wgpu::FeatureName::TimestampQuery) ||
                     (is_disabled("subgroups") && name.find("subgroup") != std::string_view::npos);
    if (!off && adapter.HasFeature(feature)) features.push_back(feature);
  }
  if (adapter.HasFeature(wgpu::FeatureName::ImplicitDeviceSynchronization)) {
    features.push_back(wgpu::FeatureName::ImplicitDeviceSynchronization);
  }
  return features;
}

}  // namespace

wgpu::Device open_device(const Adapter& chosen, const DeviceOptions& options,
                         std::unique_ptr<BlobCache> cache,
                         const std::shared_ptr<Callbacks>& callbacks) {
  callbacks->cache = std::move(cache);
  const wgpu::DawnTogglesDescriptor toggles = dawn_toggles();
  wgpu::DawnCacheDeviceDescriptor caching;
  caching.nextInChain = &toggles;
  caching.isolationKey = WGK_DAWN_DIGEST;  // A Dawn built outside git puts no version in its keys.
  caching.SetDawnLoadCacheDataCallback(
      [](std::span<const std::byte> key, std::span<std::byte> value, Callbacks* state) {
        return state->cache->load(key, value);
      },
      callbacks.get());
  caching.SetDawnStoreCacheDataCallback(
      [](std::span<const std::byte> key, std::span<const std::byte> value, Callbacks* state) {
        ++stores;
        state->cache->store(key, value);
      },
      callbacks.get());

  const auto features = wanted_features(chosen.adapter, options.disabled_features);
  wgpu::Limits limits;
  if (!options.default_limits) chosen.adapter.GetLimits(&limits);
  wgpu::DeviceDescriptor descriptor;
  descriptor.nextInChain = &caching;
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &limits;
  // This is the last callback that Dawn makes, so it owns the state that the others point to.
  descriptor.SetDeviceLostCallback(
      wgpu::CallbackMode::AllowSpontaneous,
      [callbacks](const wgpu::Device&, wgpu::DeviceLostReason, wgpu::StringView message) {
        const std::scoped_lock lock(callbacks->mutex);
        callbacks->loss = std::string_view(message);
      });
  descriptor.SetUncapturedErrorCallback(
      [](const wgpu::Device&, wgpu::ErrorType, wgpu::StringView message, Callbacks* state) {
        const std::scoped_lock lock(state->mutex);
        if (state->stray_error.empty()) state->stray_error = std::string_view(message);
      },
      callbacks.get());

  wgpu::Device device;
  std::string reason;
  const auto receive = [&](wgpu::RequestDeviceStatus, wgpu::Device made, wgpu::StringView text) {
    device = std::move(made);
    reason = std::string_view(text);
  };
  chosen.instance.WaitAny(
      chosen.adapter.RequestDevice(&descriptor, wgpu::CallbackMode::WaitAnyOnly, receive),
      UINT64_MAX);
  if (!device) fail<DeviceError>("cannot open {}: {}", chosen.info.name, reason);
  return device;
}

void check_host_device(const wgpu::Device& device) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kUnsafeToggles{{
      {"disable_robustness", "robust buffer access, since they load out of bounds on purpose"},
      {"disable_workgroup_init", "workgroup memory that starts as zeros"},
  }};
  const std::vector<const char*> enabled = dawn::native::GetTogglesUsed(device.Get());
  for (const auto& [toggle, need] : kUnsafeToggles) {
    if (std::ranges::find(enabled, toggle) == enabled.end()) continue;
    fail<RequestError>("the shared device has Dawn's toggle {} enabled, and kernels need {}",
                       toggle, need);
  }
}

uint64_t stores_on_this_thread() { return stores; }

}  // namespace wgk::gpu
