#include "gpu/adapters.h"

#include <dawn/native/DawnNative.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "base/fail.h"
#include "base/files.h"
#include "base/text.h"
#include "gpu/describe.h"
#include "gpu/gpu.h"
#include "gpu/process.h"

namespace wgk::gpu {
namespace {

std::vector<Adapter> enumerate() {
  const wgpu::DawnTogglesDescriptor toggles = dawn_toggles();
  const auto feature = wgpu::InstanceFeatureName::TimedWaitAny;
  // Without a callback Dawn prints a warning for each driver that it cannot use.
  dawn::native::DawnInstanceDescriptor logging;
  logging.nextInChain = &toggles;
  logging.SetLoggingCallback([](wgpu::LoggingType /*type*/, wgpu::StringView /*text*/) {});
  const wgpu::InstanceDescriptor descriptor{
      .nextInChain = &logging, .requiredFeatureCount = 1, .requiredFeatures = &feature};
  const dawn::native::Instance native(&descriptor);
  const wgpu::Instance instance(native.Get());

  const wgpu::RequestAdapterOptions options{.nextInChain = &toggles};
  std::vector<Adapter> found;
  for (const dawn::native::Adapter& entry : native.EnumerateAdapters(&options)) {
    const wgpu::Adapter adapter(entry.Get());
    DeviceInfo info = describe(instance, adapter);
    if (info.backend != "null") found.push_back({instance, adapter, std::move(info)});
  }
  std::ranges::stable_sort(found, {}, [](const Adapter& adapter) {
    constexpr std::array kBestFirst{"discrete", "integrated", "unknown", "software"};
    return std::ranges::find(kBestFirst, adapter.info.kind) - kBestFirst.begin();
  });
  return found;
}

/// The software driver that set-up installs is kept apart from the system's drivers, where other
/// programs would see it. Loading it takes time, so `everything` is false if any adapter will do.
std::vector<Adapter> find_adapters(bool everything) {
  const DriverUse use;
  static std::mutex process_state;
  const std::scoped_lock lock(process_state);
  const QuietDrivers quiet;
  std::vector<Adapter> found = enumerate();
  if (!found.empty() && !everything) return found;

  for (const fs::path& driver : {user_cache_root() / "wgk" / "software-adapter" / "icd.json",
                                 fs::path(WGK_SOFTWARE_ADAPTER)}) {
    std::error_code ignored;
    if (!driver.is_absolute() || !fs::exists(driver, ignored)) continue;
    const ScopedVariable files("VK_DRIVER_FILES", driver.string());
    const ScopedVariable older_name("VK_ICD_FILENAMES", driver.string());
    for (Adapter& adapter : enumerate()) {
      const auto same = [&](const Adapter& other) {
        return other.info.name == adapter.info.name && other.info.driver == adapter.info.driver;
      };
      if (std::ranges::none_of(found, same)) found.push_back(std::move(adapter));
    }
    break;
  }
  return found;
}

bool answers_to(const DeviceInfo& info, size_t index, const std::string& wanted) {
  // A small number is an index; a larger one is a model, such as 4090.
  if (wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos) {
    return wanted.empty() || wanted == std::to_string(index);
  }
  const std::string text = lower_case(info.name + " " + info.vendor + " " + info.kind);
  return text.find(lower_case(wanted)) != std::string::npos;
}

}  // namespace

wgpu::DawnTogglesDescriptor dawn_toggles() {
  // The first two unlock subgroup matrices. Dawn holds f16 back on older NVIDIA drivers; the
  // bundled kernels pass their tests there.
  static constexpr std::array kEnabled{"allow_unsafe_apis", "use_vulkan_memory_model",
                                       "vulkan_enable_f16_on_nvidia"};
  // Dawn prints an error for each cache entry whose hash is wrong, so BlobCache does that check.
  // Validating Tint's own SPIR-V, in a Dawn built with the validator, only costs time.
  static constexpr std::array kDisabled{"timestamp_quantization", "blob_cache_hash_validation",
                                        "enable_spirv_validation"};
  wgpu::DawnTogglesDescriptor toggles;
  toggles.enabledToggleCount = kEnabled.size();
  toggles.enabledToggles = kEnabled.data();
  toggles.disabledToggleCount = kDisabled.size();
  toggles.disabledToggles = kDisabled.data();
  return toggles;
}

Adapter choose_adapter(std::string wanted) {
  if (wanted.empty()) wanted = environment("WGK_ADAPTER").value_or("");
  std::vector<Adapter> found = find_adapters(!wanted.empty());
  if (found.empty()) {
    throw DeviceError(
        "no usable GPU or software adapter was found. On Linux, install a Vulkan driver and the "
        "loader (libvulkan1), or run scripts/software-adapter.sh from wgk's sources");
  }
  std::vector<std::string> names;
  for (Adapter& adapter : found) {
    if (answers_to(adapter.info, names.size(), wanted)) return std::move(adapter);
    names.push_back(fmt::format("{}: {} ({})", names.size(), adapter.info.name, adapter.info.kind));
  }
  fail<DeviceError>("no adapter matches \"{}\"; the adapters are {}", wanted, list_text(names));
}

std::vector<DeviceInfo> adapters() {
  std::vector<DeviceInfo> infos;
  for (Adapter& adapter : find_adapters(true)) infos.push_back(std::move(adapter.info));
  return infos;
}

}  // namespace wgk::gpu
