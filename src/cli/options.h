// Options and output that several commands share.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cases/trial.h"
#include "cli/commands.h"
#include "hub/open.h"

namespace wgk::cli {

void add_package_argument(CLI::App& command, std::string& package);
void add_device_options(CLI::App& command, DeviceOptions& options);
void add_profile_option(CLI::App& command, DeviceOptions& options);

/// Says so if the profile has any entry.
void report_profile(const store::Profile& profile);

/// Verifies the package and prints what is wrong. False if any of it is an error.
bool print_findings(const package::Package& package);

/// "tiled TILE=8"
std::string setting_text(const cases::Setting& setting);

/// The adapter's name, and plainly whether it is a software one.
std::string adapter_text(const DeviceInfo& device);

/// "NAME=VALUE" in its two parts.
std::pair<std::string, std::string> split_assignment(const std::string& text);
/// Each VALUE is JSON, or a bare word for a string.
Values parse_values(const std::vector<std::string>& assignments);

/// --variant and --tunable.
struct SettingOptions {
  void add_to(CLI::App& command);
  cases::Setting setting() const { return {variant, parse_values(tunables)}; }

  std::string variant;
  std::vector<std::string> tunables;
};

/// Which cases of which package.
struct CaseOptions {
  void add_to(CLI::App& command);
  /// From --cases, else from the package's `default_file`. Throws if none is selected.
  cases::CaseFile load(const package::Package& loaded, const std::string& default_file) const;

  std::string package;
  std::string file;
  std::string pattern;
  std::vector<std::string> presets;
};

/// Says which of the case's and the setting's tunables the package does not declare.
void report_unused_tunables(const cases::Case& item, const cases::Setting& setting,
                            const package::Manifest& manifest);

}  // namespace wgk::cli
