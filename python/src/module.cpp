#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "convert.h"
#include "objects.h"

NB_MODULE(_native, module) {
  using namespace wgk::python;
  nb::set_leak_warnings(false);  // A program may well exit with live tensors.
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const wgk::Error&) {
      set_error(thrown);
    }
  });
  find_main_thread();

  module.attr("__version__") = WGK_VERSION;
  module.def("bundled_ops", wgk::bundled_ops, "The ids of the packages that are built in.");
  define_tensor(module);
  define_kernel(module);
  define_device(module);
  define_model(module);
  define_language_model(module);
}
