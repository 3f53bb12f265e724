#include "cli/models.h"

#include <fmt/ranges.h>

#include <regex>
#include <set>

#include "base/fail.h"
#include "base/statistics.h"
#include "base/text.h"
#include "cases/generators.h"
#include "cases/pacer.h"
#include "cases/timing.h"
#include "plan/device.h"

namespace wgk::cli {
namespace {

std::vector<Named<Shape>> parse_shapes(const std::vector<std::string>& assignments) {
  std::vector<Named<Shape>> shapes;
  for (const std::string& assignment : assignments) {
    const auto [name, text] = split_assignment(assignment);
    if (text.size() > 256 ||
        !std::regex_match(text, std::regex(R"(\[?(\d{1,15}((x|, ?)\d{1,15})*)?\]?)"))) {
      fail<RequestError>("a shape is written like {}=1x3x224x224, got {}", name, json_quote(text));
    }
    Shape& shape = shapes.emplace_back(Named<Shape>{name, {}}).value;
    const std::regex number(R"(\d+)");
    for (std::sregex_iterator size(text.begin(), text.end(), number), end; size != end; ++size) {
      shape.push_back(std::stoll(size->str()));
    }
  }
  return shapes;
}

/// Floats from -1 to 1, and zeros for integers, which may be indices.
Tensors random_inputs(const Model& model, const std::vector<Named<Shape>>& shapes) {
  Tensors inputs;
  for (const TensorInfo& info : model.inputs()) {
    const auto given = std::ranges::find(shapes, info.name, &Named<Shape>::name);
    cases::HostTensor host(info.dtype, given != shapes.end() ? given->value : info.shape);
    for (uint64_t i = 0; i < host.size() && is_float(info.dtype); ++i) {
      host.set(i, static_cast<double>(cases::scramble(i) % 2001) / 1000 - 1);
    }
    inputs.push_back({info.name, model.device().upload_bytes(host.dtype, host.shape, host.bytes)});
  }
  return inputs;
}

}  // namespace

bool is_model(const std::string& name) {
  const std::string lower = lower_case(name);
  return lower.ends_with(".onnx") || lower.find(".onnx@") != std::string::npos;
}

void add_shape_option(CLI::App& command, std::vector<std::string>& shapes) {
  command.add_option("--shape", shapes, "For a model: the shape of an input whose sizes vary")
      ->type_name("NAME=1x3x224x224");
}

void check_options(const CLI::App& command, bool for_model,
                   const std::vector<std::string>& models_only,
                   const std::vector<std::string>& shared) {
  for (const CLI::Option* option : command.get_options()) {
    const std::string name = option->get_name();
    const bool is_shared = option->get_positional() || option->get_group() == "Device" ||
                           name == "--no-profile" || std::ranges::count(shared, name) > 0;
    if (option->count() == 0 || is_shared ||
        for_model == (std::ranges::count(models_only, name) > 0))
      continue;
    fail<RequestError>("{} is for a {}", name,
                       for_model ? "package, not a model" : "model, not a package");
  }
}

Model prepared_model(const std::string& name, const DeviceOptions& options,
                     const std::vector<std::string>& shapes) {
  const auto parsed = parse_shapes(shapes);
  Model model(Device(options), name);
  model.prepare(parsed);
  fmt::print("{} on {}\n", name, adapter_text(model.device().info()));
  return model;
}

int bench_model(const std::string& name, const DeviceOptions& options,
                const std::vector<std::string>& shapes, const std::string& json_file) {
  // Finds a path that cannot be written before the run rather than after it.
  if (!json_file.empty()) const StagedFile probe(json_file, "");
  std::optional<Model> model;
  const double load_us =
      cases::microseconds_of([&] { model = prepared_model(name, options, shapes); });
  const Device& device = model->device();
  const Tensors inputs = random_inputs(*model, parse_shapes(shapes));
  const Results first = model->run(inputs);
  const Tensors into(first.begin(), first.end());
  cases::Timing timing;
  cases::Pacer(device).at_full_speed(
      [&] { timing = cases::time_runs(device, [&] { model->run(inputs, into); }); });

  if (timing.gpu_us) fmt::print("{}\n\n", model->profile());
  fmt::print(
      "a run takes {:.3f} ms, and {:.3f} ms of the host's time; loading and compiling took {:.0f} "
      "ms\n",
      timing.wall_us / 1000, timing.host_us / 1000, load_us / 1000);
  if (json_file.empty()) return 0;
  const Json row =
      Json::object({{"name", list_text(inputs,
                                       [](const auto& input) {
                                         return fmt::format("{}={}", input.name,
                                                            fmt::join(input.value.shape(), "x"));
                                       })},
                    {"variant", ""},
                    {"dtype", to_string(model->outputs().at(0).dtype)},
                    {"checked", false},
                    {"gpu_us", timing.gpu_us ? Json(*timing.gpu_us) : Json()},
                    {"gpu_spread", timing.gpu_spread},
                    {"host_us", timing.host_us},
                    {"wall_us", timing.wall_us},
                    {"load_us", load_us},
                    {"bytes", 0},
                    {"flops", 0}});
  write_file(json_file, Json::object({{"version", cases::kResultsVersion},
                                      {"op", fs::path(name).filename().string()},
                                      {"device", plan::to_json(device.info())},
                                      {"cases", Json::list(std::array{row})}})
                            .dump());
  return 0;
}

std::map<std::string, ModelCalls> calls_of(const Model& model) {
  std::map<std::string, ModelCalls> by_op;
  std::set<std::string> seen;
  const Json report = Json::parse(model.report(), "the model's report");
  for (const Json& call : report.at("calls").items()) {
    Json item = Json::object();
    for (const char* key : {"attrs", "args", "inputs", "outputs"}) item.add(key, call.at(key));
    const std::string& op = call.at("op").string();
    if (!seen.insert(op + item.dump_line() + call.at("constants").dump_line()).second) continue;
    ModelCalls& calls = by_op[op];
    item.add("name",
             fmt::format("{}:{}", calls.constants.size() + 1, call.at("nodes").strings().at(0)));
    calls.cases.push(std::move(item));
    calls.constants.push_back(call.at("constants").strings());
  }
  return by_op;
}

}  // namespace wgk::cli
