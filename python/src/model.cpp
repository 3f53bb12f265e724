// What wgk.Model is built on. python/wgk/_model.py gives it its arguments.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "convert.h"
#include "objects.h"

namespace wgk::python {
namespace {

using namespace nb::literals;

struct PyModel {
  SharedDevice device;
  Model model;
};

struct PyState {
  SharedDevice device;
  State state;
};

/// `source` is the file's contents, or its name in the file system's encoding.
void load_model(PyModel* self, const PyDevice& on, const nb::bytes& source, bool is_name,
                std::vector<std::string> packages) {
  const ModelOptions options{std::move(packages)};
  const auto bytes = std::as_bytes(std::span(source.c_str(), source.size()));
  const std::string name = is_name ? source.c_str() : "";
  Model model = without_gil([&] {
    return is_name ? Model(*on.device, name, options)
                   : Model(*on.device, std::vector(bytes.begin(), bytes.end()), options);
  });
  new (self) PyModel{on.device, std::move(model)};
}

auto described(const std::vector<TensorInfo>& infos) {
  std::vector<std::tuple<std::string, std::string, Shape, std::vector<std::string>>> rows;
  rows.reserve(infos.size());
  for (const auto& [name, dtype, shape, size_names] : infos) {
    rows.emplace_back(name, to_string(dtype), shape, size_names);
  }
  return rows;
}

/// Host data is uploaded. A plain list takes the input's dtype.
Tensors tensors_from(const PyModel& self, const nb::dict& given) {
  Tensors tensors;
  for (const auto [key, value] : given) {
    std::string name(text_of(key));
    if (const PyTensor* resident = as_tensor(value)) {
      tensors.push_back({std::move(name), resident->tensor});
      continue;
    }
    const auto& inputs = self.model.inputs();
    const auto input = std::ranges::find(inputs, name, &TensorInfo::name);
    const HostArray array(value, name, nb::none(),
                          input != inputs.end() ? std::optional(input->dtype) : std::nullopt);
    tensors.push_back({name, without_gil([&] {
                         return self.device->upload_bytes(array.dtype(), array.shape(),
                                                          array.bytes());
                       })});
  }
  return tensors;
}

nb::list run_model(const PyModel& self, const nb::dict& inputs, const nb::dict& into,
                   const PyState* state) {
  const Tensors given = tensors_from(self, inputs);
  const Tensors targets = tensors_from(self, into);
  const Results results = without_gil([&] {
    return state != nullptr ? self.model.run(given, state->state, targets)
                            : self.model.run(given, targets);
  });
  nb::list pairs;
  for (const auto& [name, tensor] : results)
    pairs.append(nb::make_tuple(name, PyTensor{self.device, tensor}));
  return pairs;
}

template <class T>
std::vector<Named<T>> named(const std::vector<std::pair<std::string, T>>& pairs) {
  std::vector<Named<T>> items;
  items.reserve(pairs.size());
  for (const auto& [name, value] : pairs) items.push_back({name, value});
  return items;
}

}  // namespace

void define_model(nb::module_& module) {
  nb::class_<PyState>(module, "State", "Inputs that each run of a model takes from the run before.")
      .def(
          "__getitem__",
          [](const PyState& self, const std::string& input) {
            return PyTensor{self.device, without_gil([&] { return self.state[input]; })};
          },
          "A copy of what the next run would get as this input.");

  nb::class_<PyModel>(module, "LoadedModel")
      .def("__init__", load_model)
      .def("input_rows", [](const PyModel& self) { return described(self.model.inputs()); })
      .def("output_rows", [](const PyModel& self) { return described(self.model.outputs()); })
      .def("run", run_model, "inputs"_a, "into"_a, "state"_a.none())
      .def("state",
           [](const PyModel& self, const std::vector<std::pair<std::string, std::string>>& links,
              int64_t capacity) {
             return PyState{self.device, self.model.state(named(links), capacity)};
           })
      .def("prepare",
           [](const PyModel& self, const std::vector<std::pair<std::string, Shape>>& shapes) {
             without_gil([&] { self.model.prepare(named(shapes)); });
           })
      .def("explain",
           [](const PyModel& self) { return without_gil([&] { return self.model.explain(); }); })
      .def("profile",
           [](const PyModel& self) { return without_gil([&] { return self.model.profile(); }); })
      .def("report", [](const PyModel& self, bool timed) {
        return without_gil([&] { return self.model.report(timed); });
      });
}

}  // namespace wgk::python
