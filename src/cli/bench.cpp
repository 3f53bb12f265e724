#include "base/fail.h"
#include "base/statistics.h"
#include "cases/compare.h"
#include "cases/npy.h"
#include "cases/pacer.h"
#include "cases/timing.h"
#include "cli/language_models.h"
#include "cli/models.h"
#include "cli/suite.h"
#include "plan/device.h"

namespace wgk::cli {
namespace {

struct BenchOptions {
  SuiteOptions suite;
  std::string json;
  std::string ceilings;
  std::string dump;
  std::vector<std::string> shapes;
  GenerationBench generation;
};

DType main_dtype(const cases::Case& item) {
  return item.outputs.empty() ? DType::Float32 : item.outputs.front().dtype;
}

class Bench {
 public:
  explicit Bench(const BenchOptions& options)
      : options_(options), suite_(options.suite, "bench.json") {
    if (!options.ceilings.empty()) {
      ceilings_ = cases::Ceilings::read(Json::parse(read_file(options.ceilings), options.ceilings));
    }
    for (const cases::Case& item : suite_.items())
      name_width_ = std::max(name_width_, item.name.size());
  }

  int run() {
    // Finds a path that cannot be written before the run rather than after it.
    if (!options_.json.empty()) const StagedFile probe(options_.json, "");
    fmt::print("{:<{}} {:>9} {:>8} {:>9} {:>8} {:>9}{}  variant\n", "case", name_width_, "gpu us",
               "host us", "wall us", "GB/s", "GFLOP/s", ceilings_ ? "  x floor" : "");
    suite_.run(cases::kSampledElements, [this](const auto&... outcome) { report(outcome...); });
    if (!ratios_.empty()) {
      fmt::print("time over the floor: {:.2f}x in the geometric mean, {:.2f}x at worst\n",
                 geometric_mean(ratios_), std::ranges::max(ratios_));
    }
    if (!options_.json.empty()) {
      Json results = Json::object({{"version", cases::kResultsVersion},
                                   {"op", suite_.manifest().op_id()},
                                   {"device", plan::to_json(suite_.device().info())}});
      if (ceilings_) results.add("ceilings", ceilings_->to_json());
      results.add("cases", std::move(rows_));
      write_file(options_.json, results.dump());
    }
    return suite_.finish(Suite::Purpose::Time);
  }

 private:
  void report(const cases::Case& item, const cases::Setting& setting, const cases::Outcome& outcome,
              cases::Trial* trial) {
    Json& row = rows_.push(Json::object({{"name", item.name},
                                         {"preset", item.preset},
                                         {"variant", outcome.variant},
                                         {"dtype", to_string(main_dtype(item))}}));
    if (!outcome.ran_without_fault()) {
      row.add(outcome.status == cases::Status::Skipped ? "skipped" : "error", outcome.detail);
      print_outcome(item, outcome);
      return;
    }
    const Call call = trial->repeatable_call(setting);
    cases::Timing timing;
    pacer_.at_full_speed(
        [&] { timing = cases::time_call(suite_.device(), suite_.kernel(), call); });
    const double us = timing.gpu_us.value_or(timing.wall_us);
    row.add("checked", outcome.status == cases::Status::Passed);
    const bool tuned = is_tuned(item, setting);
    row.add("tuned", tuned);
    row.add("gpu_us", timing.gpu_us ? Json(*timing.gpu_us) : Json());
    row.add("gpu_spread", timing.gpu_spread);
    row.add("host_us", timing.host_us);
    row.add("wall_us", timing.wall_us);
    row.add("bytes", trial->bytes());
    row.add("flops", trial->flops());

    std::string over_floor;
    if (ceilings_) {
      const double floor = ceilings_->floor_us(trial->bytes(), trial->flops(), main_dtype(item));
      row.add("floor_us", floor);
      over_floor = fmt::format(" {:>8.2f}", ratios_.emplace_back(us / floor));
    }
    // The table shows the case's own metrics where it states them.
    std::map<std::string, double> shown;
    Json& metrics = row.add("metrics", Json::list());
    for (const cases::Metric& metric : item.metrics) {
      shown.emplace(metric.type, metric.per_call);
      metrics.push(Json::object({{"name", metric.name},
                                 {"type", metric.type},
                                 {"value", metric.per_call},
                                 {"rate", metric.per_call / us * 1e-3}}));
    }
    shown.insert({{"bandwidth", trial->bytes()}, {"gflops", trial->flops()}});
    fmt::print("{:<{}} {:>9.2f} {:>8.2f} {:>9.2f} {:>8.1f} {:>9.1f}{}  {}{}\n", item.name,
               name_width_, us, timing.host_us, timing.wall_us, shown["bandwidth"] / us * 1e-3,
               shown["gflops"] / us * 1e-3, over_floor, outcome.variant, tuned ? " (tuned)" : "");
    if (!options_.dump.empty()) dump(item, call, *trial, row);
  }

  bool is_tuned(const cases::Case& item, const cases::Setting& setting) const {
    return runtime::Access::state(suite_.kernel())
               .prepare_tuned(cases::request_for(item, suite_.manifest(), setting,
                                                 !options_.suite.no_constants)) != nullptr;
  }

  /// Saves the inputs, and a sample of the reference, for a peer to run and be checked on.
  void dump(const cases::Case& item, const Call& call, const cases::Trial& trial, Json& row) {
    fs::create_directories(options_.dump);
    const auto save = [&](const std::string& content) {
      const fs::path path = fs::path(options_.dump) / fmt::format("{}.npy", dumped_++);
      write_file(path, content);
      return path.string();
    };
    const auto about = [](const cases::CaseTensor& tensor) {
      return Json::object(
          {{"dtype", to_string(tensor.dtype)}, {"shape", Json::list(tensor.shape)}});
    };
    row.add("attrs", Json(Value(item.attributes)));
    Json& inputs = row.add("inputs", Json::object());
    for (size_t i = 0; i < item.inputs.size(); ++i) {
      Json& entry = inputs.add(item.inputs[i].name, about(item.inputs[i]));
      entry.add("constant", call.inputs[i].value.is_constant());
      entry.add("file", save(cases::npy_file(trial.inputs().at(item.inputs[i].name))));
    }
    Json& outputs = row.add("outputs", Json::object());
    const auto& reference = trial.reference();
    for (const cases::CaseTensor& output : item.outputs) {
      Json& entry = outputs.add(output.name, about(output));
      if (!reference || !reference->outputs.contains(output.name)) continue;
      const auto places =
          cases::sample_places(element_count(output.shape), cases::kSampledElements);
      cases::HostTensor indices(DType::Int64, {std::ssize(places)});
      std::vector<double> values;
      for (const int64_t place : places) {
        indices.set_integer(values.size(), place);
        values.push_back(reference->outputs.at(output.name)(place).value);
      }
      entry.add("index_file", save(cases::npy_file(indices)));
      entry.add("reference_file", save(cases::npy_file(values)));
    }
  }

  const BenchOptions& options_;
  Suite suite_;
  cases::Pacer pacer_{suite_.device()};
  std::optional<cases::Ceilings> ceilings_;
  size_t name_width_ = 4;
  Json rows_ = Json::list();
  std::vector<double> ratios_;
  int dumped_ = 0;
};

}  // namespace

Action bench_command(CLI::App& command) {
  const auto options = std::make_shared<BenchOptions>();
  options->suite.add_to(command);
  command.add_option("--json", options->json, "Save the results")->type_name("FILE");
  command
      .add_option("--ceilings", options->ceilings,
                  "The GPU's measured limits, to show each case against its floor")
      ->type_name("FILE");
  command.add_option("--dump", options->dump, "Save inputs and expected values, for timing a peer")
      ->type_name("DIR");
  add_shape_option(command, options->shapes);
  options->generation.add_to(command);
  return [options, &command] {
    const std::string& name = options->suite.cases.package;
    if (GenerationBench::is_meant(command, name)) {
      if (command.count("--shape") > 0)
        throw RequestError("--shape is for an ONNX file, not a language model");
      check_options(command, true, {"--prompt", "--tokens", "--batch"}, {"--json"});
      return options->generation.run(name, options->suite.device, options->json);
    }
    check_options(command, is_model(name), {"--shape"}, {"--json"});
    return is_model(name) ? bench_model(name, options->suite.device, options->shapes, options->json)
                          : Bench(*options).run();
  };
}

}  // namespace wgk::cli
