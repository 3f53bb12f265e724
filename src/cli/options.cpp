#include "cli/options.h"

#include <algorithm>
#include <regex>

#include "base/fail.h"
#include "base/text.h"

namespace wgk::cli {

void add_package_argument(CLI::App& command, std::string& package) {
  command
      .add_option("PKG", package,
                  "A bundled op's id, a folder, or a Hub id; for run, explain, bench and tune also "
                  "a MODEL.onnx")
      ->required();
}

void add_device_options(CLI::App& command, DeviceOptions& options) {
  const std::string group = "Device";
  command
      .add_option("--adapter", options.adapter, "An index from `wgk devices`, or part of a name")
      ->group(group);
  command
      .add_option("--disable-feature", options.disabled_features,
                  "Act as a device without this feature, or without \"all\" optional ones")
      ->allow_extra_args(false)
      ->group(group);
  command.add_flag("--default-limits", options.default_limits, "Keep to WebGPU's default limits")
      ->group(group);
}

void add_profile_option(CLI::App& command, DeviceOptions& options) {
  command.add_flag_callback(
      "--no-profile", [&options] { options.profile_folder.emplace(); },
      "Ignore what `wgk tune` found, and use the package's defaults");
}

void report_profile(const store::Profile& profile) {
  if (profile.empty()) return;
  fmt::print("using the profile {} (tuned calls: {}; --no-profile turns it off)\n",
             profile.folder().string(), profile.size());
}

std::string setting_text(const cases::Setting& setting) {
  std::string text = setting.variant;
  for (const auto& [name, value] : setting.tunables) {
    text += fmt::format(" {}={}", name, Json(value).dump_line());
  }
  return text;
}

std::string adapter_text(const DeviceInfo& device) {
  return fmt::format(
      "{} ({})", device.name,
      device.is_software() ? "a software adapter: no GPU is in use" : device.backend);
}

std::pair<std::string, std::string> split_assignment(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    fail<RequestError>("expected NAME=VALUE, got {}", json_quote(text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Values parse_values(const std::vector<std::string>& assignments) {
  Values values;
  for (const std::string& assignment : assignments) {
    const auto [name, text] = split_assignment(assignment);
    try {
      values.push_back({name, Json::parse(text, name).value()});
    } catch (const PackageError&) {
      if (text.find_first_of("[{\"") == 0) {
        fail<RequestError>("the value of {} is not valid JSON: {}", name, text);
      }
      values.push_back({name, text});
    }
  }
  return values;
}

void SettingOptions::add_to(CLI::App& command) {
  command.add_option("--variant", variant, "Force this variant");
  command.add_option("--tunable", tunables, "Override a tunable")->type_name("NAME=VALUE");
}

void CaseOptions::add_to(CLI::App& command) {
  add_package_argument(command, package);
  command.add_option("--cases", file, "Use this case file instead of the package's own")
      ->type_name("FILE");
  command
      .add_option("--case", pattern, "Only the case of this name, or those that match this regex")
      ->type_name("NAME");
  command.add_option("--preset", presets, "Only cases of this preset")->allow_extra_args(false);
}

cases::CaseFile CaseOptions::load(const package::Package& loaded,
                                  const std::string& default_file) const {
  cases::CaseFile result =
      file.empty() ? cases::CaseFile::of(loaded, default_file) : cases::CaseFile::load(file);
  auto& items = result.cases;
  const size_t total = items.size();
  if (std::ranges::find(items, pattern, &cases::Case::name) != items.end() && !pattern.empty()) {
    std::erase_if(items, [&](const cases::Case& item) { return item.name != pattern; });
  } else if (!pattern.empty()) {
    try {
      const std::regex wanted(pattern);
      std::erase_if(items,
                    [&](const cases::Case& item) { return !std::regex_search(item.name, wanted); });
    } catch (const std::regex_error&) {
      fail<RequestError>("--case {} is neither a case's name nor a regex", json_quote(pattern));
    }
  }
  std::erase_if(items, [&](const cases::Case& item) {
    return !presets.empty() && std::ranges::find(presets, item.preset) == presets.end();
  });
  if (items.empty()) {
    fail<RequestError>("none of the {} cases of {} is selected{}", total,
                       file.empty() ? default_file : file,
                       pattern.empty() ? "" : " by " + json_quote(pattern));
  }
  return result;
}

void report_unused_tunables(const cases::Case& item, const cases::Setting& setting,
                            const package::Manifest& manifest) {
  std::vector<std::string> unused;
  for (const Values* tunables : {&item.tunables, &setting.tunables}) {
    for (const Value::Member& tunable : *tunables) {
      if (!manifest.has_tunable(tunable.name)) unused.push_back(tunable.name);
    }
  }
  if (!unused.empty()) fmt::print("note: {}: unused tunables: {}\n", item.name, list_text(unused));
}

}  // namespace wgk::cli
