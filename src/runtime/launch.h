// One call of a prepared plan, from the caller's tensors to queued work.
#pragma once

#include "runtime/arguments.h"
#include "runtime/prepared.h"

namespace wgk::runtime {

/// The plan's shaders must be compiled. `poison` is as for KernelState::run.
Tensors launch(const std::shared_ptr<DeviceState>& device, const Prepared& prepared,
               const Arguments& arguments, bool poison);

}  // namespace wgk::runtime
