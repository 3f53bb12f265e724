// Imagined devices, for telling a call that needs a good device from one that none can serve.
#pragma once

#include <vector>

#include "package/manifest.h"
#include "wgk/device_info.h"

namespace wgk::toolchain {

/// Each has the highest limits, the optional features, and whatever the variants and `extra`
/// require. They differ where no value is the best: in vendor and subgroup size.
std::vector<DeviceInfo> capable_devices(const package::Manifest& manifest,
                                        const package::Requirements& extra);

}  // namespace wgk::toolchain
