#include <list>

#include "base/fail.h"
#include "base/text.h"
#include "cases/npy.h"
#include "cli/models.h"

namespace wgk::cli {
namespace {

struct RunOptions {
  std::string package;
  std::vector<std::string> inputs, attributes, args, outputs, shapes, dtypes;
  SettingOptions setting;
  DeviceOptions device;
};

std::vector<Output> requested_outputs(const RunOptions& options) {
  std::vector<Output> outputs;
  const auto output = [&](const std::string& name) -> Output& {
    const auto found = std::ranges::find(outputs, name, &Output::name);
    return found != outputs.end() ? *found : outputs.emplace_back(name);
  };
  for (const std::string& text : options.outputs) output(split_assignment(text).first);
  for (const std::string& text : options.shapes) {
    const auto [name, shape] = split_assignment(text);
    output(name).shape = Json::parse(shape, "--shape " + name).integers();
  }
  for (const std::string& text : options.dtypes) {
    const auto [name, dtype] = split_assignment(text);
    output(name).dtype = parse_dtype(dtype);
    if (!output(name).dtype) fail<RequestError>("there is no dtype {}", json_quote(dtype));
  }
  return outputs;
}

/// Writes all of the files or none.
void save_outputs(const RunOptions& options, const Results& results) {
  std::list<StagedFile> files;
  std::vector<fs::path> paths;
  for (const std::string& text : options.outputs) {
    const auto [name, file] = split_assignment(text);
    const fs::path path = fs::weakly_canonical(fs::absolute(file));
    if (std::ranges::find(paths, path) != paths.end()) {
      fail<RequestError>("two outputs would be written to {}", file);
    }
    paths.push_back(path);
    files.emplace_back(file, cases::npy_file(cases::HostTensor::read_from(results[name])));
  }
  for (StagedFile& file : files) file.commit();
}

void print_results(const Results& results) {
  for (const auto& [name, tensor] : results) {
    fmt::print("{}: {} {}\n", name, to_string(tensor.dtype()), shape_text(tensor.shape()));
  }
}

int run_model(const RunOptions& options) {
  const Device device(options.device);
  const Model model(device, options.package);
  Tensors inputs;
  for (const std::string& text : options.inputs) {
    const auto [name, file] = split_assignment(text);
    const cases::HostTensor host = cases::parse_npy(read_file(file), file);
    inputs.push_back({name, device.upload_bytes(host.dtype, host.shape, host.bytes)});
  }
  const Results results = model.run(inputs);
  save_outputs(options, results);
  fmt::print("adapter: {}\n", adapter_text(device.info()));
  print_results(results);
  return 0;
}

int run_op(const RunOptions& options) {
  const auto package = hub::open_package(options.package);
  const package::Manifest& manifest = package->manifest();
  const auto [variant, tunables] = options.setting.setting();
  Call call{{},
            parse_values(options.attributes),
            requested_outputs(options),
            parse_values(options.args),
            tunables,
            variant};

  const Device device(options.device);
  for (const std::string& text : options.inputs) {
    const auto [name, file] = split_assignment(text);
    const package::Port& port = manifest.ports[manifest.input(name)];
    const cases::HostTensor host = cases::parse_npy(read_file(file), file);
    const UploadOptions form{.packed = port.form_for(host.dtype) == Form::PackedBytes};
    call.inputs.push_back({name, device.upload_bytes(host.dtype, host.shape, host.bytes, form)});
  }
  const Results results = runtime::make_kernel(device, package).run(call);
  save_outputs(options, results);

  fmt::print("adapter: {}\nvariant: {}\n", adapter_text(device.info()), results.variant());
  print_results(results);
  return 0;
}

}  // namespace

Action run_command(CLI::App& command) {
  const auto options = std::make_shared<RunOptions>();
  const auto add = [&](const char* flag, auto& target, const char* form, const char* help) {
    return command.add_option(flag, target, help)->type_name(form);
  };
  add_package_argument(command, options->package);
  add("--input", options->inputs, "NAME=FILE.npy", "An input tensor");
  add("--attr", options->attributes, "NAME=VALUE", "An attribute: JSON, or a bare word");
  add("--arg", options->args, "NAME=VALUE", "A scalar arg");
  add("--output", options->outputs, "NAME=FILE.npy", "Where to save an output; asks for it too")
      ->required();
  add("--shape", options->shapes, "NAME=[...]", "An output's shape, if the op leaves it open");
  add("--dtype", options->dtypes, "NAME=DTYPE", "An output's dtype, if the op leaves it open");
  options->setting.add_to(command);
  add_profile_option(command, options->device);
  add_device_options(command, options->device);
  return [options, &command] {
    const bool model = is_model(options->package);
    check_options(command, model, {}, {"--input", "--output"});
    return model ? run_model(*options) : run_op(*options);
  };
}

}  // namespace wgk::cli
