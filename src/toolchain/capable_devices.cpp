#include "toolchain/capable_devices.h"

#include <algorithm>
#include <array>

#include "plan/device.h"

namespace wgk::toolchain {
namespace {

struct Make {
  const char* vendor;
  uint32_t subgroup_size;
};

constexpr std::array kMakes{Make{"apple", 32},     Make{"amd", 64},   Make{"intel", 16},
                            Make{"qualcomm", 128}, Make{"arm", 16},   Make{"mesa", 8},
                            Make{"google", 4},     Make{"nvidia", 32}};

DeviceInfo best_known_device() {
  DeviceInfo device = plan::baseline_device();
  device.features = {"shader-f16", "subgroups", "subgroup-size-control",
                     "chromium-experimental-subgroup-matrix"};
  device.language_features = {"linear_indexing",
                              "packed_4x8_integer_dot_product",
                              "pointer_composite_access",
                              "subgroup_id",
                              "subgroup_uniformity",
                              "uniform_buffer_standard_layout",
                              "unrestricted_pointer_parameters"};
  device.limits["maxBufferSize"] = uint64_t{1} << 40;
  device.limits["maxStorageBufferBindingSize"] = (uint64_t{1} << 32) - 4;
  device.limits["maxStorageBuffersPerShaderStage"] = 64;
  device.limits["maxComputeWorkgroupStorageSize"] = 65536;
  for (const char* limit : {"maxComputeInvocationsPerWorkgroup", "maxComputeWorkgroupSizeX",
                            "maxComputeWorkgroupSizeY", "maxComputeWorkgroupSizeZ"}) {
    device.limits[limit] = 1024;
  }
  return device;
}

void grant(const package::Requirements& requirements, DeviceInfo& device) {
  device.features.insert(requirements.features.begin(), requirements.features.end());
  for (const auto& [name, least] : requirements.limits) {
    uint64_t& limit = device.limits[name];
    limit = std::max(limit, static_cast<uint64_t>(std::clamp(least, 0.0, 0x1p53)));
  }
  device.matrix_configs.insert(device.matrix_configs.end(), requirements.matrix_configs.begin(),
                               requirements.matrix_configs.end());
}

}  // namespace

std::vector<DeviceInfo> capable_devices(const package::Manifest& manifest,
                                        const package::Requirements& extra) {
  DeviceInfo device = best_known_device();
  for (const package::Variant& variant : manifest.variants) grant(variant.requirements, device);
  grant(extra, device);
  std::vector<DeviceInfo> devices;
  for (const Make& make : kMakes) {
    device.vendor = make.vendor;
    device.subgroup_min_size = device.subgroup_max_size = make.subgroup_size;
    devices.push_back(device);
  }
  return devices;
}

}  // namespace wgk::toolchain
