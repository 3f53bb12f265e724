#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "base/fail.h"
#include "base/text.h"
#include "convert.h"
#include "objects.h"

namespace wgk::python {
namespace {

using namespace nb::literals;

PyTypeObject* tensor_type = nullptr;

nb::tuple shape_of(const PyTensor& self) {
  nb::list dimensions;
  for (const int64_t dimension : self.tensor.shape()) dimensions.append(dimension);
  return nb::tuple(dimensions);
}

nb::object dtype_of_tensor(const PyTensor& self) {
  return imported("numpy", "dtype")(to_string(self.tensor.dtype()));
}

nb::object read_array(const PyTensor& self, nb::handle out) {
  nb::object array = call_host("destination", out, shape_of(self), dtype_of_tensor(self));
  const auto view = nb::cast<nb::ndarray<nb::c_contig, nb::device::cpu>>(array, false);
  const std::span bytes(static_cast<std::byte*>(view.data()), view.nbytes());
  without_gil([&] { self.tensor.read_bytes(self.tensor.dtype(), bytes); });
  return array;
}

nb::object as_array(const PyTensor& self, nb::handle dtype, nb::handle copy) {
  if (copy.is(Py_False)) throw RequestError("a tensor is on the GPU, so reading it makes a copy");
  return imported("numpy", "asarray")(read_array(self, nb::none()), dtype);
}

void write_tensor(const PyTensor& self, nb::handle data) {
  const auto check_shape = [&](const Shape& shape) {
    if (shape == self.tensor.shape()) return;
    fail<RequestError>("cannot write data of shape {} into a tensor of shape {}", shape_text(shape),
                       shape_text(self.tensor.shape()));
  };
  if (const PyTensor* source = as_tensor(data)) {
    check_shape(source->tensor.shape());
    without_gil([&] { self.tensor.copy_from(source->tensor); });
    return;
  }
  const HostArray array(data, "the data", nb::none(), self.tensor.dtype());
  check_shape(array.shape());
  without_gil([&] { self.tensor.write_bytes(array.dtype(), array.bytes()); });
}

PyTensor reshape_tensor(const PyTensor& self, const nb::args& shape) {
  return {self.device, self.tensor.reshape(to_shape(shape.size() == 1 ? shape[0] : shape))};
}

bool truth_of(const PyTensor& self) {
  if (self.tensor.size() != 1) {
    fail<RequestError>(
        "a tensor of shape {} is neither true nor false; use .numpy().any() or .all()",
        shape_text(self.tensor.shape()));
  }
  return nb::cast<bool>(read_array(self, nb::none()).attr("any")().attr("item")());
}

/// Element by element, as a tensor of bools. The host does it, and so waits for both sides.
template <bool Equal>
nb::object compare(const PyTensor& self, nb::handle other) {
  if (other.is_none() || nb::isinstance<nb::str>(other)) return nb::borrow(Py_NotImplemented);
  const nb::object flags =
      imported("numpy", Equal ? "equal" : "not_equal")(read_array(self, nb::none()), other);
  return nb::cast(PyDevice{self.device}).attr("upload")(flags);
}

std::string tensor_text(const PyTensor& self) {
  return fmt::format("wgk.Tensor(shape={}, dtype={}{})", nb::repr(shape_of(self)).c_str(),
                     to_string(self.tensor.dtype()), self.tensor.is_constant() ? ", constant" : "");
}

}  // namespace

const PyTensor* as_tensor(nb::handle object) {
  const bool is_tensor = Py_TYPE(object.ptr()) == tensor_type && nb::inst_ready(object);
  return is_tensor ? nb::inst_ptr<PyTensor>(object) : nullptr;
}

void define_tensor(nb::module_& module) {
  nb::class_<PyTensor> tensor(module, "Tensor", nb::is_final(), nb::is_weak_referenceable(),
                              "A dense row-major array on the GPU.");
  tensor_type = reinterpret_cast<PyTypeObject*>(tensor.ptr());
  tensor.def_prop_ro("shape", shape_of)
      .def_prop_ro("dtype", dtype_of_tensor)
      .def_prop_ro("ndim", [](const PyTensor& self) { return self.tensor.shape().size(); })
      .def_prop_ro("size", [](const PyTensor& self) { return self.tensor.size(); })
      .def_prop_ro("is_constant", [](const PyTensor& self) { return self.tensor.is_constant(); })
      .def_prop_ro("device", [](const PyTensor& self) { return PyDevice{self.device}; })
      .def("numpy", read_array, "out"_a = nb::none(),
           "Waits for the tensor, and copies it into a new array or into `out`.")
      .def("__array__", as_array, "dtype"_a = nb::none(), "copy"_a = nb::none())
      .def("write", write_tensor, "data"_a.none(),
           "Replaces the contents with an array's or a tensor's, after the calls queued so far.")
      .def("reshape", reshape_tensor, "shape"_a,
           "The same memory under another shape. One dimension may be -1.")
      .def("__bool__", truth_of)
      .def("__eq__", compare<true>, "other"_a.none())
      .def("__ne__", compare<false>, "other"_a.none())
      .def("__hash__", [](const PyTensor& self) { return reinterpret_cast<uintptr_t>(&self); })
      .def("__repr__", tensor_text);
}

}  // namespace wgk::python
