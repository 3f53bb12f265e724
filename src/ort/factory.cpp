// The library's entry points, and the factory through which ONNX Runtime finds the provider.
#include <fmt/core.h>

#include "base/fail.h"
#include "ort/memory.h"
#include "ort/provider.h"

#ifdef _WIN32
#define WGK_ORT_EXPORT extern "C" __declspec(dllexport)
#else
#define WGK_ORT_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace wgk::ort {
namespace {

/// Not a PCI id: any vendor's GPU may stand behind this memory. It spells "wgk".
constexpr uint32_t kVendorId = 0x77676b;

bool is_ours(const OrtMemoryDevice* device) {
  return ep_api().MemoryDevice_GetVendorId(device) == kVendorId;
}

bool is_reachable(const OrtMemoryDevice* device) {
  return is_ours(device) ||
         ep_api().MemoryDevice_GetDeviceType(device) == OrtMemoryInfoDeviceType_CPU;
}

void copy_tensor(const OrtValue* source, const OrtValue* target) {
  const Place from(source);
  const Place to(target);
  if (from.bytes.size() != to.bytes.size() || from.dtype != to.dtype) {
    throw RequestError("cannot copy a tensor into one of another dtype or size");
  }
  Memory& memory = Memory::of_process();
  if (!is_ours(ep_api().Value_GetMemoryDevice(source))) return memory.write(to, from.bytes);
  if (!is_ours(ep_api().Value_GetMemoryDevice(target))) return memory.read(from, to.bytes);
  memory.copy(from, to);
}

struct Transfer : OrtDataTransferImpl {
  Transfer() : OrtDataTransferImpl{ORT_API_VERSION} {
    Release = [](OrtDataTransferImpl* self) noexcept { delete static_cast<Transfer*>(self); };
    CanCopy = [](const OrtDataTransferImpl*, const OrtMemoryDevice* from,
                 const OrtMemoryDevice* to) noexcept {
      return (is_ours(from) || is_ours(to)) && is_reachable(from) && is_reachable(to);
    };
    CopyTensors = [](OrtDataTransferImpl*, const OrtValue** from, OrtValue** to, OrtSyncStream**,
                     size_t count) noexcept {
      return guarded([&] {
        for (size_t i = 0; i < count; ++i) copy_tensor(from[i], to[i]);
      });
    };
  }
};

struct Allocator : OrtAllocator {
  Allocator() : OrtAllocator{ORT_API_VERSION} {
    Alloc =
        Reserve = [](OrtAllocator*, size_t bytes) { return Memory::of_process().allocate(bytes); };
    Free = [](OrtAllocator*, void* address) { Memory::of_process().release(address); };
    Info = [](const OrtAllocator* self) -> const OrtMemoryInfo* {
      return static_cast<const Allocator*>(self)->info;
    };
  }

  Ort::MemoryInfo info{
      kProviderName,     OrtMemoryInfoDeviceType_GPU, kVendorId, 0, OrtDeviceMemoryType_DEFAULT, 0,
      OrtDeviceAllocator};
};

/// Never destroyed: tensors and sessions call back into it after the provider has been
/// unregistered.
class Factory : public OrtEpFactory {
 public:
  Factory() : OrtEpFactory{ORT_API_VERSION} {
    // One device of its own stands for every adapter. ONNX Runtime's own search finds no GPU in
    // many virtual machines, and never the software adapter.
    Ort::ThrowOnError(ep_api().CreateHardwareDevice(OrtHardwareDeviceType_GPU, kVendorId, 0,
                                                    kProviderName, nullptr, &hardware_));
    GetName = GetVendor = [](const OrtEpFactory*) noexcept { return kProviderName; };
    GetVendorId = [](const OrtEpFactory*) noexcept { return kVendorId; };
    GetVersion = [](const OrtEpFactory*) noexcept -> const char* { return WGK_VERSION; };
    IsStreamAware = [](const OrtEpFactory*) noexcept { return false; };
    GetSupportedDevices = [](OrtEpFactory* self, const OrtHardwareDevice* const*, size_t,
                             OrtEpDevice** devices, size_t room, size_t* count) noexcept {
      *count = 0;
      return guarded([&] {
        if (room > 0) devices[(*count)++] = static_cast<Factory*>(self)->new_device();
      });
    };
    CreateEp = [](OrtEpFactory*, const OrtHardwareDevice* const*, const OrtKeyValuePairs* const*,
                  size_t, const OrtSessionOptions* options, const OrtLogger* logger,
                  OrtEp** provider) noexcept {
      return guarded([&] { *provider = new_provider(options, logger); });
    };
    ReleaseEp = [](OrtEpFactory*, OrtEp* provider) noexcept {
      delete static_cast<ProviderBase*>(provider);
    };
    CreateAllocator = [](OrtEpFactory* self, const OrtMemoryInfo*, const OrtKeyValuePairs*,
                         OrtAllocator** allocator) noexcept {
      return guarded([&] { *allocator = &static_cast<Factory*>(self)->allocator_; });
    };
    ReleaseAllocator = [](OrtEpFactory*, OrtAllocator*) noexcept {};
    CreateDataTransfer = [](OrtEpFactory*, OrtDataTransferImpl** transfer) noexcept {
      return guarded([&] { *transfer = std::make_unique<Transfer>().release(); });
    };
  }

 private:
  OrtEpDevice* new_device() {
    Ort::ConstHardwareDevice hardware(hardware_);
    Ort::EpDevice device(*this, hardware);
    Ort::ThrowOnError(ep_api().EpDevice_AddAllocatorInfo(device, allocator_.info));
    return device.release();
  }

  Allocator allocator_;
  OrtHardwareDevice* hardware_ = nullptr;
};

}  // namespace
}  // namespace wgk::ort

// NOLINTNEXTLINE(readability-identifier-naming)
WGK_ORT_EXPORT OrtStatus* CreateEpFactories(const char* /*registered_name*/, const OrtApiBase* base,
                                            const OrtLogger* /*logger*/, OrtEpFactory** factories,
                                            size_t room, size_t* count) {
  const OrtApi* api = base->GetApi(ORT_API_VERSION);
  if (api == nullptr) {
    const std::string message = fmt::format("wgk needs ONNX Runtime 1.{} or later, and this is {}",
                                            ORT_API_VERSION, base->GetVersionString());
    return base->GetApi(1)->CreateStatus(ORT_FAIL, message.c_str());
  }
  Ort::InitApi(api);
  *count = 0;
  return wgk::ort::guarded([&] {
    static auto* const factory = new wgk::ort::Factory();
    if (room > 0) factories[(*count)++] = factory;
  });
}

// NOLINTNEXTLINE(readability-identifier-naming)
WGK_ORT_EXPORT OrtStatus* ReleaseEpFactory(OrtEpFactory* /*factory*/) { return nullptr; }
