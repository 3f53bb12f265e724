// What a GPU is and what it can do.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace wgk {

/// A product that the matrix units can do: (m x k) times (k x n).
struct MatrixConfig {
  std::string component_type;  ///< Of the factors, as in WGSL: "f16".
  std::string result_type;
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;
};

/// Planning reads nothing of a device but this, so it can be saved and used on another machine.
struct DeviceInfo {
  std::string name;
  std::string vendor;  ///< Lower case, as is `architecture`; empty if unknown.
  std::string architecture;
  std::string driver;
  std::string backend;  ///< "vulkan", "metal", "d3d12"...
  std::string kind;     ///< "discrete", "integrated", "unknown" or "software".

  std::set<std::string, std::less<>> features;           ///< By WebGPU name: "shader-f16".
  std::set<std::string, std::less<>> language_features;  ///< By WGSL name: "subgroup_id".
  std::map<std::string, uint64_t, std::less<>> limits;   ///< By WebGPU name: "maxBufferSize".
  uint32_t subgroup_min_size = 0;                        ///< 0 if not reported.
  uint32_t subgroup_max_size = 0;
  std::vector<MatrixConfig> matrix_configs;

  // Measured when a GPU with timestamps is first opened. Otherwise 0, as in a list of adapters.
  uint32_t multiprocessors = 0;  ///< How many workgroups run at full speed at once.

  /// Whether a CPU stands in for a GPU.
  bool is_software() const { return kind == "software"; }
};

}  // namespace wgk
