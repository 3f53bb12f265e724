// What Python's objects hold, and the functions that define their classes.
#pragma once

#include <memory>

#include "gil.h"
#include "wgk/wgk.h"

namespace wgk::python {

/// Each object names its device first, so that this reference goes last: closing a device waits
/// for the GPU, and its deleter releases the GIL.
using SharedDevice = std::shared_ptr<const Device>;

struct PyDevice {
  SharedDevice device;
};

struct PyTensor {
  SharedDevice device;
  Tensor tensor;
};

void define_tensor(nb::module_& module);
void define_kernel(nb::module_& module);
void define_device(nb::module_& module);
void define_model(nb::module_& module);
void define_language_model(nb::module_& module);

/// Null if `object` is no wgk.Tensor.
const PyTensor* as_tensor(nb::handle object);

/// A package on a device, as a wgk.Kernel.
nb::object open_kernel(const SharedDevice& device, const std::string& package, std::string variant,
                       nb::handle tunables);

}  // namespace wgk::python
