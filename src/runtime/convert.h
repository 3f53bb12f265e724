// Copies on the GPU, also between the forms in which a buffer can hold one dtype.
#pragma once

#include "runtime/state.h"

namespace wgk::runtime {

/// A plain copy if the forms are equal. Narrowing saturates: host data was checked before.
gpu::WorkRef conversion(DeviceState& device, DType dtype, uint64_t count, const gpu::Lease& from,
                        Form from_form, const gpu::Lease& to, Form to_form);

}  // namespace wgk::runtime
