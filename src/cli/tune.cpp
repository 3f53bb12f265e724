#include <csignal>
#include <cstdio>
#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include "base/fail.h"
#include "base/statistics.h"
#include "cases/timing.h"
#include "cases/tuner.h"
#include "cli/models.h"
#include "cli/suite.h"

namespace wgk::cli {
namespace {

constexpr int kInterruptedStatus = 130;
constexpr size_t kRejectionsShown = 3;

volatile std::sig_atomic_t interrupted = 0;

/// The first signal lets the case in hand keep its winner. A second one ends the program.
void note_interrupt(int signal) {
  interrupted = 1;
  std::signal(signal, SIG_DFL);
}

/// On standard error, if that is a terminal.
class ProgressBar {
 public:
  void show(double share, std::string_view label) {
    constexpr size_t kWidth = 24;
    const std::string done(static_cast<size_t>(share * kWidth), '#');
    draw(fmt::format("[{:.<{}}] {:3.0f}% {}", done, kWidth, share * 100, label));
  }
  void clear() { draw(""); }

 private:
  void draw(const std::string& line) {
    if (visible_ && std::exchange(shown_, line) != line) fmt::print(stderr, "\r{:<78.78}\r", line);
  }

  bool visible_ = isatty(fileno(stderr)) != 0;
  std::string shown_;
};

struct TuneCommandOptions {
  CaseOptions cases;
  DeviceOptions device{.profile_folder = fs::path()};  // The default must be the package's own.
  std::vector<std::string> shapes;
  double budget = 5;
  bool no_constants = false;
  bool dry_run = false;
};

class TuneRun {
 public:
  /// `calls` are a model's, in the place of the package's cases.
  TuneRun(const TuneCommandOptions& options, const std::string& package, Device device,
          const ModelCalls* calls = nullptr)
      : options_(options),
        package_(hub::open_package(package)),
        calls_(calls),
        file_(calls != nullptr ? cases::CaseFile::parse(Json::object({{"cases", calls->cases}}))
                               : options.cases.load(*package_, "bench.json")),
        device_(std::move(device)),
        kernel_(runtime::make_kernel(device_, package_)),
        profile_(store::default_profile_root(), *package_, device_.info()) {
    // A case file of the user's own shapes need not repeat the package's space.
    if (file_.tunable_space.empty() && cases::CaseFile::exists(*package_, "bench.json")) {
      file_.tunable_space = cases::CaseFile::of(*package_, "bench.json").tunable_space;
    }
    for (const cases::Case& item : file_.cases) width_ = std::max(width_, item.name.size());
  }

  int run() {
    if (!options_.dry_run) check_profile_is_writable();
    std::signal(SIGINT, note_interrupt);
    std::signal(SIGTERM, note_interrupt);
    fmt::print("{} on {}\n", package_->manifest().op_id(), adapter_text(device_.info()));
    fmt::print("{:<{}} {:>10} {:>10} {:>8} {:>6}  setting\n", "case", width_, "default us",
               "tuned us", "speed-up", "timed");
    for (; done_ < file_.cases.size() && interrupted == 0; ++done_) {
      std::fflush(stdout);
      tune_or_excuse(file_.cases[done_]);
    }
    summarize();
    return interrupted != 0 ? kInterruptedStatus : failures_ > 0 ? 1 : 0;
  }

 private:
  static void check_profile_is_writable() {
    const fs::path root = store::default_profile_root();
    if (root.empty()) throw FileError("there is no home folder for profiles; set WGK_PROFILE_DIR");
    fs::create_directories(root);
    const StagedFile probe(root / "profile", "");
  }

  bool lists_every_output(const cases::Case& item) const {
    return std::ranges::all_of(package_->manifest().ports, [&](const package::Port& port) {
      const auto in = [&](const std::vector<cases::CaseTensor>& tensors) {
        return std::ranges::count(tensors, port.name, &cases::CaseTensor::name) > 0;
      };
      return !port.is_output || in(item.outputs) || (port.optional && !in(item.inputs));
    });
  }

  bool needs_real_indices() const {
    return std::ranges::any_of(package_->manifest().ports, [](const package::Port& port) {
      return port.contents && port.contents->increasing;
    });
  }

  void tune_or_excuse(const cases::Case& item) {
    std::optional<cases::Outcome> excuse = cases::excuse(item, device_.info());
    if (!excuse && !item.tunables.empty()) {
      excuse = {cases::Status::Skipped, "", "it sets tunables, so no profile would apply to it"};
    } else if (!excuse && calls_ != nullptr && needs_real_indices()) {
      excuse = {cases::Status::Skipped, "", "its indices cannot be made up; tune it with --cases"};
    } else if (!excuse && !lists_every_output(item)) {
      excuse = {cases::Status::Skipped, "", "it leaves out an output, which could not be checked"};
    }
    try {
      if (!excuse) return tune_case(item);
    } catch (const RequestError& error) {
      excuse = {cases::Status::Failed, "", error.what()};
    } catch (const PackageError& error) {
      excuse = {cases::Status::Failed, "", error.what()};
    } catch (const OutOfMemoryError& error) {
      excuse = {cases::Status::Failed, "", error.what()};
    }
    bar_.clear();
    if (excuse->status != cases::Status::Skipped) ++failures_;
    print_outcome(item, *excuse);
  }

  void tune_case(const cases::Case& item) {
    plan::Request request = item.request(package_->manifest(), !options_.no_constants);
    bool constants = !options_.no_constants;
    if (calls_ != nullptr) {
      // The entry must fit the model's own call, in which any input may be constant.
      constants = false;
      for (const cases::CaseTensor& input : item.inputs) {
        bool& constant = request.tensors[package_->manifest().input(input.name)]->constant;
        const bool usually =
            std::exchange(constant, std::ranges::count(calls_->constants[done_], input.name) > 0);
        constants |= usually && constant;
      }
    }
    const auto keep_going = [&](double spent) {
      bar_.show((static_cast<double>(done_) + spent) / static_cast<double>(file_.cases.size()),
                item.name);
      return interrupted == 0;
    };
    cases::TuneOptions search{options_.budget, constants, file_.tunable_space, {}, keep_going};
    if (const cases::Setting* stored = profile_.find(request)) search.incumbent = *stored;
    keep_going(0);
    const cases::Tuned result = cases::tune(device_, kernel_, item, pacer_, search);
    if (!options_.dry_run && (result.winner || (search.incumbent && interrupted == 0))) {
      profile_.save(request, result.winner,
                    Json::object({{"case", item.name},
                                  {"default_us", result.default_us},
                                  {"tuned_us", result.tuned_us}}));
    }
    bar_.clear();
    print(item, result);
  }

  void print(const cases::Case& item, const cases::Tuned& result) {
    winners_ += result.winner ? 1 : 0;
    const double gain = gains_.emplace_back(result.default_us / result.tuned_us);
    fmt::print("{:<{}} {:>10.2f} {:>10.2f} {:>7.2f}x {:>5}{}  {}\n", item.name, width_,
               result.default_us, result.tuned_us, gain, result.timed, result.exhausted ? ' ' : '+',
               result.winner ? setting_text(*result.winner)
                             : result.default_variant + " (the default stays)");
    if (result.without_reference) {
      fmt::print("  no expected data or reference: checked against the lowest-priority variant\n");
    }
    for (size_t i = 0; i < std::min(result.rejected.size(), kRejectionsShown); ++i) {
      const auto& [setting, reason] = result.rejected[i];
      fmt::print("  rejected {}: {}\n", setting_text(setting), reason);
    }
    if (result.rejected.size() > kRejectionsShown) {
      fmt::print("  and {} more were rejected\n", result.rejected.size() - kRejectionsShown);
    }
  }

  void summarize() const {
    if (interrupted != 0)
      fmt::print("interrupted after {} of {} cases\n", done_, file_.cases.size());
    if (gains_.empty()) return;
    fmt::print("{} of {} cases got faster; {:.2f}x in the geometric mean of all\n", winners_,
               gains_.size(), geometric_mean(gains_));
    if (winners_ > 0 && !options_.dry_run) fmt::print("saved in {}\n", profile_.folder().string());
  }

  const TuneCommandOptions& options_;
  std::shared_ptr<const package::Package> package_;
  const ModelCalls* calls_;
  cases::CaseFile file_;
  Device device_;
  Kernel kernel_;
  store::Profile profile_;
  cases::Pacer pacer_{device_};
  ProgressBar bar_;
  size_t width_ = 4;
  size_t done_ = 0;
  int winners_ = 0;
  int failures_ = 0;
  std::vector<double> gains_;
};

int tune_model(const TuneCommandOptions& options) {
  const Model model = prepared_model(options.cases.package, options.device, options.shapes);
  int status = 0;
  for (const auto& [op, calls] : calls_of(model)) {
    fmt::print("\n");
    status = std::max(status, TuneRun(options, op, model.device(), &calls).run());
    if (interrupted != 0) break;
  }
  return status;
}

}  // namespace

Action tune_command(CLI::App& command) {
  const auto options = std::make_shared<TuneCommandOptions>();
  options->cases.add_to(command);
  command.add_option("--budget", options->budget, "How long to search, for each case")
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command.add_flag("--no-constants", options->no_constants,
                   "Tune for calls whose weights are not constant tensors");
  command.add_flag("--dry-run", options->dry_run, "Search, but leave the profile as it is");
  add_device_options(command, options->device);
  add_shape_option(command, options->shapes);
  return [options, &command] {
    const std::string& name = options->cases.package;
    check_options(command, is_model(name), {"--shape"}, {"--budget", "--dry-run"});
    return is_model(name) ? tune_model(*options)
                          : TuneRun(*options, name, Device(options->device)).run();
  };
}

}  // namespace wgk::cli
