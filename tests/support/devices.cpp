#include "support/devices.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

namespace wgk::test {
namespace {

std::optional<Device> best;
std::optional<Device> modest;

/// Closes them while the drivers are still loaded.
class SharedDevices : public testing::Environment {
  void TearDown() override {
    best.reset();
    modest.reset();
  }
};

const auto* const shared_devices = testing::AddGlobalTestEnvironment(new SharedDevices);

}  // namespace

const Device& best_device() { return best ? *best : best.emplace(); }

const Device& modest_device() {
  return modest ? *modest
                : modest.emplace(
                      DeviceOptions{.disabled_features = {"subgroups"}, .default_limits = true});
}

bool has_software_adapter() {
  return std::ranges::any_of(Device::adapters(), &DeviceInfo::is_software);
}

}  // namespace wgk::test
