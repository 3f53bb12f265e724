// What `run`, `explain`, `bench` and `tune` do with a model in the place of a package.
#pragma once

#include "cli/options.h"
#include "wgk/model.h"

namespace wgk::cli {

/// By its ending, .onnx, which a revision on the Hub may follow.
bool is_model(const std::string& name);

/// --shape.
void add_shape_option(CLI::App& command, std::vector<std::string>& shapes);

/// Throws RequestError if the command line has an option that is only for the other kind.
void check_options(const CLI::App& command, bool for_model,
                   const std::vector<std::string>& models_only,
                   const std::vector<std::string>& shared);

/// Loaded, and prepared for these "NAME=1x3x224x224". Prints the adapter.
Model prepared_model(const std::string& name, const DeviceOptions& options,
                     const std::vector<std::string>& shapes);

int bench_model(const std::string& name, const DeviceOptions& options,
                const std::vector<std::string>& shapes, const std::string& json_file);

/// The different calls of one package that a model makes.
struct ModelCalls {
  Json cases = Json::list();
  std::vector<std::vector<std::string>> constants;  ///< By case: the inputs that are.
};
/// By op id.
std::map<std::string, ModelCalls> calls_of(const Model& model);

}  // namespace wgk::cli
