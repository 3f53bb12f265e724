#include "gpu/context.h"

#include <dawn/native/DawnNative.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/adapters.h"
#include "gpu/describe.h"

namespace wgk::gpu {
namespace {

using Shared = Context::Shared;

constexpr std::chrono::microseconds kPollInterval{20};
constexpr std::chrono::milliseconds kSpinTime{1};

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

wgpu::Device open_device(const Adapter& chosen, const DeviceOptions& options,
                         const std::shared_ptr<Shared>& shared) {
  const wgpu::DawnTogglesDescriptor toggles = dawn_toggles();
  wgpu::DawnCacheDeviceDescriptor cache;
  cache.nextInChain = &toggles;
  cache.isolationKey = WGK_DAWN_DIGEST;  // A Dawn built outside git puts no version in its keys.
  cache.SetDawnLoadCacheDataCallback(
      [](std::span<const std::byte> key, std::span<std::byte> value, Shared* state) {
        return state->cache->load(key, value);
      },
      shared.get());
  cache.SetDawnStoreCacheDataCallback(
      [](std::span<const std::byte> key, std::span<const std::byte> value, Shared* state) {
        ++stores;
        state->cache->store(key, value);
      },
      shared.get());

  const auto features = wanted_features(chosen.adapter, options.disabled_features);
  wgpu::Limits limits;
  if (!options.default_limits) chosen.adapter.GetLimits(&limits);
  wgpu::DeviceDescriptor descriptor;
  descriptor.nextInChain = &cache;
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &limits;
  // This is the last callback that Dawn makes, so it owns the state that the others point to.
  descriptor.SetDeviceLostCallback(
      wgpu::CallbackMode::AllowSpontaneous,
      [shared](const wgpu::Device&, wgpu::DeviceLostReason, wgpu::StringView message) {
        const std::scoped_lock lock(shared->mutex);
        shared->loss = std::string_view(message);
      });
  descriptor.SetUncapturedErrorCallback(
      [](const wgpu::Device&, wgpu::ErrorType, wgpu::StringView message, Shared* state) {
        const std::scoped_lock lock(state->mutex);
        if (state->stray_error.empty()) state->stray_error = std::string_view(message);
      },
      shared.get());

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

}  // namespace

uint64_t Context::stores_on_this_thread() { return stores; }

Context::Context(std::unique_ptr<BlobCache> cache, const DeviceOptions& options)
    : shared_(std::make_shared<Shared>()), on_wait_(options.on_wait) {
  shared_->cache = std::move(cache);
  const Adapter chosen = choose_adapter(options.adapter);
  instance_ = chosen.instance;
  device_ = open_device(chosen, options, shared_);
  queue_ = device_.GetQueue();
  info_ = describe(instance_, device_);
  if (info_.is_software()) exit_guard_.emplace(instance_, queue_);
}

Context::Context(wgpu::Instance instance, wgpu::Device device, const DeviceOptions& options)
    : shared_(std::make_shared<Shared>()),
      on_wait_(options.on_wait),
      instance_(std::move(instance)),
      device_(std::move(device)),
      queue_(device_.GetQueue()),
      info_(describe(instance_, device_)) {}

bool Context::poll(wgpu::Future future) const {
  if (instance_.WaitAny(future, 0) == wgpu::WaitStatus::Success) return true;
  if (timed_waits_) {
    const auto status = instance_.WaitAny(future, std::chrono::nanoseconds(kWaitSlice).count());
    if (status != wgpu::WaitStatus::Error) return status == wgpu::WaitStatus::Success;
    timed_waits_ = false;  // A host program's instance may lack TimedWaitAny.
  }
  std::this_thread::sleep_for(kPollInterval);
  return false;
}

void Context::settle(wgpu::Future future) const {
  while (!poll(future)) continue;
}

void Context::count_waiting(std::chrono::nanoseconds time) const {
  const std::chrono::nanoseconds waited(waited_nanoseconds_ += time.count());
  if (waited < kWaitSlice) return;
  waited_nanoseconds_ = 0;
  on_wait();
}

void Context::spin(wgpu::Future future) const {
  const auto end = std::chrono::steady_clock::now() + kSpinTime;
  while (instance_.WaitAny(future, 0) != wgpu::WaitStatus::Success &&
         std::chrono::steady_clock::now() < end) {
  }
}

void Context::wait(wgpu::Future future) const {
  auto since = std::chrono::steady_clock::now();
  // Sleeping and waking would add a tenth to a short run. A software adapter needs the core.
  if (!info_.is_software()) spin(future);
  for (bool done = false; !done;) {
    done = poll(future);
    if (!done) throw_if_lost();
    const auto now = std::chrono::steady_clock::now();
    count_waiting(now - std::exchange(since, now));
  }
  throw_if_failed();
}

void Context::collect_garbage() const {
  // A host program may keep the device busy for good.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (dawn::native::DeviceTick(device_.Get()) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(kPollInterval);
  }
}

void Context::on_wait() const {
  if (on_wait_) on_wait_();
}

void Context::throw_if_lost() const {
  if (instance_.WaitAny(device_.GetLostFuture(), 0) != wgpu::WaitStatus::Success) return;
  const std::scoped_lock lock(shared_->mutex);
  fail<DeviceLostError>("the device {} is lost{}{}", info_.name, shared_->loss.empty() ? "" : ": ",
                        shared_->loss);
}

void Context::throw_if_failed() const {
  throw_if_lost();
  const std::scoped_lock lock(shared_->mutex);
  if (!shared_->stray_error.empty()) {
    fail<DeviceError>("WebGPU reported an error: {}", std::exchange(shared_->stray_error, {}));
  }
}

void Context::checked(std::string_view what, const std::function<void()>& calls) const {
  constexpr std::array kFilters{wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal,
                                wgpu::ErrorFilter::OutOfMemory};
  for (const wgpu::ErrorFilter filter : kFilters) device_.PushErrorScope(filter);
  std::exception_ptr thrown;
  try {
    calls();
  } catch (...) {
    thrown = std::current_exception();
  }
  // The innermost scope comes first: running out of memory also causes validation errors.
  auto kind = wgpu::ErrorType::NoError;
  std::string message;
  const auto receive = [&](wgpu::PopErrorScopeStatus, wgpu::ErrorType type, wgpu::StringView text) {
    if (kind != wgpu::ErrorType::NoError) return;
    kind = type;
    message = std::string_view(text);
  };
  for (size_t i = 0; i < kFilters.size(); ++i) {
    settle(device_.PopErrorScope(wgpu::CallbackMode::WaitAnyOnly, receive));
  }
  throw_if_lost();
  if (thrown) std::rethrow_exception(thrown);
  if (kind == wgpu::ErrorType::OutOfMemory) {
    fail<OutOfMemoryError>("{} is out of memory while {}: {}", info_.name, what, message);
  }
  if (kind != wgpu::ErrorType::NoError)
    fail<DeviceError>("WebGPU error while {}: {}", what, message);
}

}  // namespace wgk::gpu
