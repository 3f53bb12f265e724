#include "cli/suite.h"

#include <cstdio>

#include "base/fail.h"

namespace wgk::cli {

using cases::Status;

void SuiteOptions::add_to(CLI::App& command) {
  cases.add_to(command);
  command.add_flag("--all-variants", all_variants, "Force each eligible variant in turn");
  command.add_flag("--no-constants", no_constants, "Do not mark weights as constant tensors");
  setting.add_to(command);
  add_profile_option(command, device);
  add_device_options(command, device);
}

Suite::Suite(const SuiteOptions& options, const std::string& default_file)
    : options_(options),
      package_(hub::open_package(options.cases.package)),
      file_(options.cases.load(*package_, default_file)),
      device_(options.device),
      kernel_(runtime::make_kernel(device_, package_)) {
  fmt::print("{} on {}\n", manifest().op_id(), adapter_text(device_.info()));
  report_profile({store::profile_root(options.device), *package_, device_.info()});
}

void Suite::run(uint64_t samples, const Report& report) {
  // A round's shaders compile in parallel, and are done before any of its cases is timed.
  constexpr size_t kRound = 64;
  const cases::Setting base = options_.setting.setting();
  for (size_t first = 0; first < items().size(); first += kRound) {
    const auto round = std::span(items()).subspan(first, std::min(kRound, items().size() - first));
    std::vector<std::vector<cases::Setting>> settings;
    for (const cases::Case& item : round) {
      settings.push_back(cases::excuse(item, device_.info())
                             ? std::vector{base}
                             : cases::prepare_settings(kernel_, item, base, options_.all_variants,
                                                       !options_.no_constants));
    }
    runtime::Access::state(device_)->gpu.wait_for_compiler();
    for (size_t i = 0; i < round.size(); ++i) run_case(round[i], settings[i], samples, report);
  }
}

void Suite::run_case(const cases::Case& item, const std::vector<cases::Setting>& settings,
                     uint64_t samples, const Report& report) {
  report_unused_tunables(item, settings.front(), manifest());
  std::optional<cases::Outcome> not_run = cases::excuse(item, device_.info());
  std::unique_ptr<cases::Trial> trial;
  try {
    if (!not_run)
      trial = std::make_unique<cases::Trial>(device_, kernel_, item, !options_.no_constants);
  } catch (const DeviceLostError&) {
    throw;
  } catch (const Error& error) {
    not_run = {Status::Failed, "", error.what()};
  }
  for (const cases::Setting& setting : settings) {
    const cases::Outcome outcome = not_run ? *not_run : trial->check(setting, samples);
    ++counts_[static_cast<size_t>(outcome.status)];
    report(item, setting, outcome, trial.get());
    std::fflush(stdout);
  }
}

int Suite::finish(Purpose purpose) const {
  const auto [passed, failed, skipped, unjudged, unsupported, agreed] = counts_;
  fmt::print("{} passed, {} failed, {} skipped", passed, failed, skipped);
  if (agreed > 0) fmt::print(", {} agreed with the lowest-priority variant", agreed);
  if (unjudged > 0) fmt::print(", {} unjudged", unjudged);
  if (unsupported > 0) fmt::print(", {} unsupported", unsupported);
  fmt::print("\n");
  if (failed + unsupported > 0) return 1;
  const bool timing = purpose == Purpose::Time;
  if (passed + agreed + (timing ? unjudged : 0) > 0) return 0;
  std::fflush(stdout);
  fmt::print(stderr, "wgk: nothing was {}: {}\n", timing ? "timed" : "judged",
             unjudged > 0 ? "give a case's outputs their expected data" : "no case ran");
  return 1;
}

void print_outcome(const cases::Case& item, const cases::Outcome& outcome) {
  constexpr std::array kWords{"ok", "FAILED", "skipped", "unjudged", "UNSUPPORTED", "agreed"};
  const bool bad = outcome.status == Status::Failed || outcome.status == Status::Unsupported;
  std::fflush(stdout);
  fmt::print(bad ? stderr : stdout, "{:<8} {}{}{}\n", kWords[static_cast<size_t>(outcome.status)],
             item.name, outcome.variant.empty() ? "" : " [" + outcome.variant + "]",
             outcome.detail.empty() ? "" : ": " + outcome.detail);
}

}  // namespace wgk::cli
