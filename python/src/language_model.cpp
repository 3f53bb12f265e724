// What wgk.LanguageModel is built on. python/wgk/_language_model.py gives it its arguments.
#include "wgk/language_model.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "convert.h"
#include "objects.h"

namespace wgk::python {
namespace {

using namespace nb::literals;

struct PyLanguageModel {
  SharedDevice device;
  LanguageModel model;
};

struct PyGeneration {
  SharedDevice device;
  Generation generation;
};

/// `name` is in the file system's encoding.
void load_language_model(PyLanguageModel* self, const PyDevice& on, const nb::bytes& name,
                         std::string file, nb::handle on_progress) {
  LanguageModelOptions options{std::move(file)};
  if (!on_progress.is_none()) {
    options.on_progress = [on_progress](uint64_t done, uint64_t all) {
      const nb::gil_scoped_acquire held;
      on_progress(done, all);
    };
  }
  const std::string text = name.c_str();
  LanguageModel model = without_gil([&] { return LanguageModel(*on.device, text, options); });
  new (self) PyLanguageModel{on.device, std::move(model)};
}

}  // namespace

void define_language_model(nb::module_& module) {
  nb::class_<GenerateOptions>(module, "GenerateOptions")
      .def(nb::init<std::optional<int64_t>, double, int64_t, double, double,
                    std::optional<uint64_t>, std::optional<Tokens>>(),
           "max_new_tokens"_a.none(), "temperature"_a, "top_k"_a, "top_p"_a, "repetition_penalty"_a,
           "seed"_a.none(), "stop_tokens"_a.none());

  nb::class_<PyGeneration>(module, "Generation",
                           "An iterator over the tokens that follow a prompt.")
      .def("__iter__", [](nb::handle self) { return self; })
      .def("__next__",
           [](PyGeneration& self) {
             const std::optional<Token> token = without_gil([&] { return self.generation.next(); });
             if (!token) throw nb::stop_iteration();
             return *token;
           })
      .def_prop_ro(
          "reused_tokens", [](const PyGeneration& self) { return self.generation.reused_tokens(); },
          "How many of the prompt's first tokens the model had seen before, and did not fill "
          "again.");

  using Self = const PyLanguageModel&;
  nb::class_<PyLanguageModel>(module, "LoadedLanguageModel")
      .def("__init__", load_language_model, "on"_a, "name"_a, "file"_a, "on_progress"_a.none())
      .def_prop_ro("vocabulary_size", [](Self self) { return self.model.vocabulary_size(); })
      .def_prop_ro("context_length", [](Self self) { return self.model.context_length(); })
      .def_prop_ro("end_tokens", [](Self self) { return self.model.end_tokens(); })
      .def("file",
           [](Self self, const std::string& name) {
             return without_gil([&] { return self.model.file(name); });
           })
      .def("generate",
           [](Self self, const Tokens& prompt, const GenerateOptions& options) {
             return PyGeneration{self.device,
                                 without_gil([&] { return self.model.generate(prompt, options); })};
           })
      .def("generate_batch",
           [](Self self, const std::vector<Tokens>& prompts, const GenerateOptions& options) {
             return without_gil([&] { return self.model.generate_batch(prompts, options); });
           })
      .def("reset", [](Self self) { without_gil([&] { self.model.reset(); }); })
      .def("profile", [](Self self) { return without_gil([&] { return self.model.profile(); }); })
      .def("report", [](Self self, bool timed) {
        return without_gil([&] { return self.model.report(timed); });
      });
}

}  // namespace wgk::python
