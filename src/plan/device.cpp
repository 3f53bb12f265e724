#include "plan/device.h"

#include "base/fail.h"

namespace wgk::plan {
namespace {

using package::Builtin;

constexpr double kDispatchFoldWidth = 65535;

const lang::Value& only_argument(const lang::Arguments& arguments, std::string_view function) {
  if (arguments.positional.size() != 1) fail<lang::EvalError>("{} takes one argument", function);
  return arguments.positional[0];
}

lang::Value set_value(const std::set<std::string, std::less<>>& names) {
  const auto has = [names](const lang::Arguments& arguments) {
    const lang::Value& name = only_argument(arguments, "has");
    return lang::Value::boolean(name.is_string() && names.contains(name.as_string()));
  };
  return lang::Value::object({{"has", lang::Value::function(has)},
                              {"size", lang::Value::number(static_cast<double>(names.size()))}});
}

/// A function of a dtype's name that says whether the device can use that dtype.
lang::Value dtype_test(std::string_view name, bool has_f16, bool others_pass) {
  return lang::Value::function([=](const lang::Arguments& arguments) {
    const lang::Value& text = only_argument(arguments, name);
    const auto dtype = text.is_string() ? parse_dtype(text.as_string()) : std::nullopt;
    return lang::Value::boolean(dtype == DType::Float16 ? has_f16
                                                        : dtype == DType::Float32 || others_pass);
  });
}

}  // namespace

Json to_json(const DeviceInfo& device) {
  Json limits = Json::object();
  for (const auto& [name, value] : device.limits) limits.add(name, value);
  Json matrices = Json::list();
  for (const MatrixConfig& config : device.matrix_configs) {
    matrices.push(Json::object({{"componentType", config.component_type},
                                {"resultComponentType", config.result_type},
                                {"M", config.m},
                                {"N", config.n},
                                {"K", config.k}}));
  }
  return Json::object({{"name", device.name},
                       {"vendor", device.vendor},
                       {"architecture", device.architecture},
                       {"driver", device.driver},
                       {"backend", device.backend},
                       {"kind", device.kind},
                       {"features", Json::list(device.features)},
                       {"wgslLanguageFeatures", Json::list(device.language_features)},
                       {"subgroupMinSize", device.subgroup_min_size},
                       {"subgroupMaxSize", device.subgroup_max_size},
                       {"subgroupMatrixConfigs", matrices},
                       {"multiprocessors", device.multiprocessors},
                       {"limits", limits}});
}

DeviceInfo device_from_json(const Json& json) {
  json.allow_keys("a device description",
                  {"name", "vendor", "architecture", "driver", "backend", "kind", "features",
                   "wgslLanguageFeatures", "subgroupMinSize", "subgroupMaxSize",
                   "subgroupMatrixConfigs", "multiprocessors", "limits"});
  const auto count = [](const Json* value) {
    if (value != nullptr && value->integer() < 0) value->fail("this number cannot be negative");
    return value != nullptr ? static_cast<uint64_t>(value->integer()) : 0;
  };
  DeviceInfo device = baseline_device();
  device.name = json.at("name").string();
  device.vendor = json.string_or("vendor", "");
  device.architecture = json.string_or("architecture", "");
  device.driver = json.string_or("driver", "");
  device.backend = json.string_or("backend", "");
  device.kind = json.string_or("kind", device.kind);
  for (const Json& name : json.items_of("features")) device.features.insert(name.string());
  for (const Json& name : json.items_of("wgslLanguageFeatures")) {
    device.language_features.insert(name.string());
  }
  device.subgroup_min_size = static_cast<uint32_t>(count(json.find("subgroupMinSize")));
  device.subgroup_max_size = static_cast<uint32_t>(count(json.find("subgroupMaxSize")));
  device.multiprocessors = static_cast<uint32_t>(count(json.find("multiprocessors")));
  for (const Json& config : json.items_of("subgroupMatrixConfigs")) {
    device.matrix_configs.push_back(package::read_matrix_config(config));
  }
  for (const Json& limit : json.members_of("limits")) device.limits[limit.key()] = count(&limit);
  return device;
}

DeviceInfo baseline_device() {
  DeviceInfo device;
  device.name = "WebGPU baseline";
  device.kind = "unknown";
  device.limits = {{"maxBindGroups", 4},
                   {"maxBindingsPerBindGroup", 1000},
                   {"maxBufferSize", 256 << 20},
                   {"maxComputeInvocationsPerWorkgroup", 256},
                   {"maxComputeWorkgroupSizeX", 256},
                   {"maxComputeWorkgroupSizeY", 256},
                   {"maxComputeWorkgroupSizeZ", 64},
                   {"maxComputeWorkgroupStorageSize", 16384},
                   {"maxComputeWorkgroupsPerDimension", 65535},
                   {"maxStorageBufferBindingSize", 128 << 20},
                   {"maxStorageBuffersPerShaderStage", 8},
                   {"maxUniformBufferBindingSize", 65536},
                   {"maxUniformBuffersPerShaderStage", 12},
                   {"minStorageBufferOffsetAlignment", 256},
                   {"minUniformBufferOffsetAlignment", 256}};
  return device;
}

uint64_t limit_of(const DeviceInfo& device, std::string_view name) {
  const auto found = device.limits.find(name);
  return found == device.limits.end() ? 0 : found->second;
}

Builtins device_builtins(const DeviceInfo& device) {
  lang::Object limits;
  for (const auto& [name, value] : device.limits) {
    limits.emplace_back(name, lang::Value::number(static_cast<double>(value)));
  }
  lang::Object adapter{{"vendor", lang::Value::string(device.vendor)},
                       {"architecture", lang::Value::string(device.architecture)},
                       {"multiprocessors", lang::Value::number(device.multiprocessors)},
                       {"isFallbackAdapter", lang::Value::boolean(device.is_software())}};
  if (device.subgroup_min_size != 0) {
    adapter.emplace_back("subgroupMinSize", lang::Value::number(device.subgroup_min_size));
    adapter.emplace_back("subgroupMaxSize", lang::Value::number(device.subgroup_max_size));
  }
  Builtins builtins;
  builtins.set(Builtin::Device,
               lang::Value::object({{"features", set_value(device.features)},
                                    {"wgslLanguageFeatures", set_value(device.language_features)},
                                    {"limits", lang::Value::object(std::move(limits))},
                                    {"adapterInfo", lang::Value::object(std::move(adapter))}}));
  const bool has_f16 = device.features.contains("shader-f16");
  builtins.set(Builtin::F16Ok, dtype_test("f16Ok", has_f16, true));
  builtins.set(Builtin::F16Allowed, dtype_test("f16Allowed", has_f16, false));
  builtins.set(Builtin::FoldWidth, lang::Value::number(kDispatchFoldWidth));
  for (const Builtin name :
       {Builtin::Repeat, Builtin::Source, Builtin::Constants, Builtin::Variant, Builtin::Pass}) {
    builtins.set(name, lang::Value::object({}));
  }
  return builtins;
}

}  // namespace wgk::plan
