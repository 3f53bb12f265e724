#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/fail.h"
#include "convert.h"
#include "objects.h"

namespace wgk::python {
namespace {

using namespace nb::literals;

struct PyGraph {
  SharedDevice device;
  Graph graph;
};

void close_device(const Device* device) {
  std::optional<ReleasedGil> released;
  if (!interrupts_a_wait()) released.emplace();
  delete device;
}

void open_device(PyDevice* self, nb::handle adapter, std::vector<std::string> disabled_features,
                 bool default_limits, std::optional<std::filesystem::path> cache_folder,
                 std::optional<std::filesystem::path> profile_folder, uint64_t pool_bytes) {
  const DeviceOptions options{.adapter = adapter.is_none() ? "" : nb::str(adapter).c_str(),
                              .disabled_features = std::move(disabled_features),
                              .default_limits = default_limits,
                              .cache_folder = std::move(cache_folder),
                              .profile_folder = std::move(profile_folder),
                              .pool_bytes = pool_bytes,
                              .on_wait = handle_signals};
  const Device* device = without_gil([&] { return new Device(options); });
  new (self) PyDevice{SharedDevice(device, close_device)};
}

nb::object kernel_by_name(const PyDevice& self, nb::handle package, std::string variant,
                          nb::handle tunables) {
  const nb::object name = imported("os", "fsencode")(package);
  return open_kernel(self.device, nb::bytes(name).c_str(), std::move(variant), tunables);
}

template <bool Constant>
PyTensor upload_array(const PyDevice& self, nb::handle data, nb::handle dtype) {
  const HostArray array(data, "the data", dtype);
  return {self.device, without_gil([&] {
            return self.device->upload_bytes(array.dtype(), array.shape(), array.bytes(),
                                             {.constant = Constant});
          })};
}

PyTensor make_zeros(const PyDevice& self, nb::handle shape, nb::handle dtype) {
  const DType type = to_dtype(dtype);
  const Shape dimensions = to_shape(shape);
  return {self.device, without_gil([&] { return self.device->zeros(type, dimensions); })};
}

nb::object record_graph(const PyDevice& self, const nb::callable& calls) {
  nb::object outputs;
  nb::object graph = nb::cast(PyGraph{
      self.device, without_gil([&] { return self.device->record(with_gil(calls, outputs)); })});
  graph.attr("outputs") = outputs;
  return graph;
}

double time_calls(const PyDevice& self, const nb::callable& calls) {
  nb::object ignored;
  return without_gil([&] { return self.device->time(with_gil(calls, ignored)); });
}

template <auto Method>
auto released(const PyDevice& self) {
  return without_gil([&] { return (*self.device.*Method)(); });
}

void define_info(nb::module_& module) {
  nb::class_<MatrixConfig>(module, "MatrixConfig", "A product that the matrix units can do.")
      .def_ro("component_type", &MatrixConfig::component_type)
      .def_ro("result_type", &MatrixConfig::result_type)
      .def_ro("m", &MatrixConfig::m)
      .def_ro("n", &MatrixConfig::n)
      .def_ro("k", &MatrixConfig::k);

  nb::class_<DeviceInfo>(module, "DeviceInfo", "What a GPU is and what it can do.")
      .def_ro("name", &DeviceInfo::name)
      .def_ro("vendor", &DeviceInfo::vendor)
      .def_ro("architecture", &DeviceInfo::architecture)
      .def_ro("driver", &DeviceInfo::driver)
      .def_ro("backend", &DeviceInfo::backend)
      .def_ro("kind", &DeviceInfo::kind)
      .def_ro("features", &DeviceInfo::features)
      .def_ro("language_features", &DeviceInfo::language_features)
      .def_ro("limits", &DeviceInfo::limits)
      .def_ro("subgroup_min_size", &DeviceInfo::subgroup_min_size)
      .def_ro("subgroup_max_size", &DeviceInfo::subgroup_max_size)
      .def_ro("multiprocessors", &DeviceInfo::multiprocessors)
      .def_ro("matrix_configs", &DeviceInfo::matrix_configs)
      .def_prop_ro("is_software", &DeviceInfo::is_software)
      .def("__repr__", [](const DeviceInfo& info) {
        return fmt::format("<wgk.DeviceInfo {} ({}, {})>", info.name, info.kind, info.backend);
      });

  nb::class_<DeviceStats>(module, "DeviceStats",
                          "Counts since a device was opened, and memory now.")
      .def_ro("plans", &DeviceStats::plans)
      .def_ro("renders", &DeviceStats::renders)
      .def_ro("pipelines", &DeviceStats::pipelines)
      .def_ro("compiled_pipelines", &DeviceStats::compiled_pipelines)
      .def_ro("dispatches", &DeviceStats::dispatches)
      .def_ro("submissions", &DeviceStats::submissions)
      .def_ro("allocations", &DeviceStats::allocations)
      .def_ro("live_bytes", &DeviceStats::live_bytes)
      .def_ro("peak_bytes", &DeviceStats::peak_bytes)
      .def_ro("pooled_bytes", &DeviceStats::pooled_bytes);

  module.def("adapters", [] { return without_gil(Device::adapters); }, "The adapters, best first.");
}

}  // namespace

void define_device(nb::module_& module) {
  define_info(module);

  nb::class_<PyGraph>(module, "Graph", nb::dynamic_attr(),
                      "Recorded calls. `outputs` is what the recorded function returned.")
      .def(
          "replay", [](const PyGraph& self) { without_gil([&] { self.graph.replay(); }); },
          "Runs the calls, as one submission, on what their inputs hold now. Does not wait.");

  nb::class_<PyDevice>(module, "Device", "An open GPU. Any thread may use it.")
      .def("__init__", open_device, "adapter"_a = nb::none(), nb::kw_only(),
           "disabled_features"_a = nb::tuple(), "default_limits"_a = false,
           "cache_folder"_a = nb::none(), "profile_folder"_a = nb::none(),
           "pool_bytes"_a = DeviceOptions().pool_bytes,
           "`adapter` is an index into adapters(), a part of a name, or a kind such as "
           "'integrated'. None means $WGK_ADAPTER, or else the best one.")
      .def_prop_ro("info", [](const PyDevice& self) { return self.device->info(); })
      .def("stats", released<&Device::stats>)
      .def("kernel", kernel_by_name, "package"_a, nb::kw_only(), "variant"_a = "",
           "tunables"_a = nb::none(), "A package by a bundled op's id, a folder or a Hub id.")
      .def("upload", upload_array<false>, "data"_a.none(), "dtype"_a = nb::none(),
           "Copies an array to the GPU, converted if `dtype` is given.")
      .def("constant", upload_array<true>, "data"_a.none(), "dtype"_a = nb::none(),
           "Uploads an array that can never change, so that kernels repack it only once.")
      .def("zeros", make_zeros, "shape"_a, "dtype"_a = "float32")
      .def("record", record_graph, "calls"_a,
           "Records the kernel calls that `calls()` makes, without running them.")
      .def("time", time_calls, "calls"_a,
           "The seconds that the GPU takes for the work that `calls()` queues.")
      .def("flush", released<&Device::flush>, "Submits what is queued, without waiting.")
      .def("wait", released<&Device::wait>, "Returns when all queued work is done.")
      .def("trim", released<&Device::trim>, "Gives the pool of freed buffers back to the driver.")
      .def(
          "__eq__", [](const PyDevice& a, const PyDevice& b) { return a.device == b.device; },
          nb::is_operator())
      .def("__hash__", [](const PyDevice& self) { return std::hash<SharedDevice>()(self.device); })
      .def("__repr__",
           [](const PyDevice& self) { return "<wgk.Device " + self.device->info().name + ">"; });
}

}  // namespace wgk::python
