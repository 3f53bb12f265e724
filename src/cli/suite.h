// What `test` and `bench` have in common: going through the cases, and counting outcomes.
#pragma once

#include <array>
#include <functional>

#include "cli/options.h"

namespace wgk::cli {

struct SuiteOptions {
  void add_to(CLI::App& command);

  CaseOptions cases;
  SettingOptions setting;
  DeviceOptions device;
  bool all_variants = false;
  bool no_constants = false;
};

class Suite {
 public:
  /// `trial` is null if the case did not get as far as running.
  using Report = std::function<void(const cases::Case& item, const cases::Setting& setting,
                                    const cases::Outcome& outcome, cases::Trial* trial)>;

  /// Loads the package and its cases, opens the device and prints its name.
  Suite(const SuiteOptions& options, const std::string& default_file);

  /// Checks each case under each of its settings, and hands every outcome to `report`.
  void run(uint64_t samples, const Report& report);

  enum class Purpose : uint8_t { Judge, Time };

  /// Prints the counts. The exit status is 1 if a case failed or could not be read, or if none
  /// served the purpose.
  int finish(Purpose purpose) const;

  const Device& device() const { return device_; }
  const Kernel& kernel() const { return kernel_; }
  const package::Manifest& manifest() const { return package_->manifest(); }
  const std::vector<cases::Case>& items() const { return file_.cases; }

 private:
  void run_case(const cases::Case& item, const std::vector<cases::Setting>& settings,
                uint64_t samples, const Report& report);

  const SuiteOptions& options_;
  std::shared_ptr<const package::Package> package_;
  cases::CaseFile file_;
  Device device_;
  Kernel kernel_;
  std::array<int, 6> counts_{};  // By Status.
};

/// "FAILED  name [variant]: what went wrong"
void print_outcome(const cases::Case& item, const cases::Outcome& outcome);

}  // namespace wgk::cli
