// Copies on the GPU, also between the forms in which a buffer can hold one dtype.
#pragma once

#include "runtime/state.h"

namespace wgk::runtime {

/// A plain copy if the forms are equal. Narrowing saturates: host data was checked before.
gpu::WorkRef conversion(DeviceState& device, DType dtype, uint64_t count, const gpu::Lease& from,
                        Form from_form, const gpu::Lease& to, Form to_form);

/// Zeros the start of a buffer. With no bytes, it only takes away the mark of earlier work that
/// failed.
gpu::WorkRef clearing(const gpu::Lease& lease, uint64_t bytes);

/// The storage's contents in a form, converted now unless that was done since they changed.
gpu::LeaseRef in_form(Storage& storage, Form form);

}  // namespace wgk::runtime
