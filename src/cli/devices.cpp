#include "base/fail.h"
#include "base/text.h"
#include "cli/options.h"
#include "plan/device.h"

namespace wgk::cli {
namespace {

void print_adapter(size_t index, const DeviceInfo& device) {
  fmt::print("{}: {}\n", index, adapter_text(device));
  fmt::print("   kind:      {}\n   driver:    {}\n", device.kind, device.driver);
  fmt::print("   features:  {}\n", list_text(device.features, std::identity()));
  fmt::print("   subgroups: {} to {}\n", device.subgroup_min_size, device.subgroup_max_size);
  fmt::print("   matrices:  {}\n", list_text(device.matrix_configs, [](const MatrixConfig& config) {
               return fmt::format("{}x{}x{} {}->{}", config.m, config.n, config.k,
                                  config.component_type, config.result_type);
             }));
  fmt::print("   memory:    {} a binding, {} a workgroup\n",
             bytes_text(plan::limit_of(device, "maxStorageBufferBindingSize")),
             bytes_text(plan::limit_of(device, "maxComputeWorkgroupStorageSize")));
  if (device.multiprocessors > 0)
    fmt::print("   measured:  {} multiprocessors\n", device.multiprocessors);
}

}  // namespace

Action devices_command(CLI::App& command) {
  struct Options {
    DeviceOptions device;
    std::string save;
  };
  const auto options = std::make_shared<Options>();
  command
      .add_option("--save", options->save, "Save the chosen adapter's description, for `explain`")
      ->type_name("FILE");
  add_device_options(command, options->device);
  return [options] {
    const std::vector<DeviceInfo> adapters = Device::adapters();
    for (size_t i = 0; i < adapters.size(); ++i) {
      DeviceOptions each;
      each.adapter = std::to_string(i);
      print_adapter(i, adapters[i].is_software() ? adapters[i] : Device(each).info());
    }
    if (adapters.empty() || !options->save.empty()) {
      const Device device(options->device);  // With no adapter, this says what to do.
      write_file(options->save, plan::to_json(device.info()).dump());
    }
    return 0;
  };
}

}  // namespace wgk::cli
