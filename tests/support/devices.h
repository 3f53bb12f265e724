// Devices that the tests of one process share, since opening one takes a while.
#pragma once

#include "wgk/wgk.h"

namespace wgk::test {

const Device& best_device();

/// The same adapter with WebGPU's default limits and no optional feature but f16.
const Device& modest_device();

bool has_software_adapter();

inline constexpr const char* kNeedsSoftwareAdapter =
    "there is no software adapter, whose buffers would count as this process's memory";

}  // namespace wgk::test
