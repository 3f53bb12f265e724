#include <fmt/ranges.h>

#include <cstring>

#include "base/fail.h"
#include "base/text.h"
#include "cli/models.h"
#include "plan/device.h"

namespace wgk::cli {
namespace {

struct ExplainOptions {
  CaseOptions cases;
  SettingOptions setting;
  DeviceOptions device;
  std::string description;
  std::vector<std::string> shapes;
  bool wgsl = false;
  bool no_constants = false;
};

std::string uniform_text(const package::Binding& binding, const std::string& bytes) {
  return list_text(binding.fields, [&](const package::UniformField& field) {
    std::vector<std::string> parts;
    for (uint32_t i = 0; i < field.components; ++i) {
      uint32_t bits = 0;
      std::memcpy(&bits, &bytes[field.offset + i * sizeof bits], sizeof bits);
      parts.push_back(
          field.scalar == package::ScalarKind::F32   ? fmt::to_string(std::bit_cast<float>(bits))
          : field.scalar == package::ScalarKind::I32 ? fmt::to_string(static_cast<int32_t>(bits))
                                                     : fmt::to_string(bits));
    }
    return fmt::format("{} = {}", field.name, fmt::join(parts, " "));
  });
}

void print_plan(const plan::Plan& plan, const package::Manifest& manifest) {
  for (size_t i = manifest.ports.size(); i < plan.resources.size(); ++i) {
    const plan::Resource& scratch = plan.resource(i);
    fmt::print("  scratch {}: {} {}, {}{}\n", plan.variant->scratch[i - manifest.ports.size()].id,
               to_string(scratch.layout.dtype), shape_text(scratch.layout.shape),
               bytes_text(scratch.layout.bytes()),
               scratch.constant ? ", kept with the constants" : "");
  }
  if (plan.dispatches.empty()) fmt::print("  nothing to dispatch\n");
  const plan::Shader* last_shown = nullptr;
  for (const plan::Dispatch& dispatch : plan.dispatches) {
    const package::Pass& pass = *dispatch.pass;
    fmt::print("  dispatch {}: {} workgroups of {}{}\n", pass.id, fmt::join(dispatch.grid, " x "),
               pass.shader, dispatch.constant ? ", run once" : "");
    for (size_t i = 0; i < pass.bindings.size(); ++i) {
      if (pass.bindings[i].resource) continue;
      fmt::print("    {}: {}\n", pass.bindings[i].name,
                 uniform_text(pass.bindings[i], dispatch.bindings[i].uniform));
    }
    if (dispatch.shader &&
        std::exchange(last_shown, dispatch.shader.get()) != dispatch.shader.get()) {
      fmt::print("\n{}\n\n", dispatch.shader->wgsl);
    }
  }
}

/// Changes the request as the runtime would, and says how.
void apply_profile(const store::Profile& profile, plan::Planner& planner, plan::Request& request) {
  const auto tuned = profile.tuned(request);
  if (!tuned) return;
  const std::string setting = setting_text({tuned->variant, tuned->tunables});
  try {
    planner.plan(*tuned);
    fmt::print("tuned: {}\n", setting);
    request = *tuned;
  } catch (const Error& error) {
    fmt::print("note: the profile's {} no longer applies: {}\n", setting, error.what());
  }
}

void explain_case(plan::Planner& planner, const store::Profile& profile, const cases::Case& item,
                  const ExplainOptions& options) {
  if (!item.unsupported.empty()) throw PackageError(item.unsupported);
  const cases::Setting setting = options.setting.setting();
  report_unused_tunables(item, setting, planner.manifest());
  plan::Request request =
      cases::request_for(item, planner.manifest(), setting, !options.no_constants);
  apply_profile(profile, planner, request);
  const plan::Plan plan = options.wgsl ? planner.plan(request) : planner.plan_without_wgsl(request);
  fmt::print("selected: {}\n", plan.variant->id);
  for (const plan::Verdict& verdict : planner.judge(request)) {
    if (verdict.variant != plan.variant)
      fmt::print("  not {}: {}\n", verdict.variant->id, verdict.reason);
  }
  print_plan(plan, planner.manifest());
}

/// The benchmark cases, unless the package has none or only its tests have the case asked for.
cases::CaseFile cases_to_explain(const package::Package& package, const CaseOptions& options) {
  if (!options.file.empty() || !cases::CaseFile::exists(package, "test.json")) {
    return options.load(package, "bench.json");
  }
  if (!cases::CaseFile::exists(package, "bench.json")) return options.load(package, "test.json");
  try {
    return options.load(package, "bench.json");
  } catch (const RequestError&) {
    return options.load(package, "test.json");
  }
}

int explain(const ExplainOptions& options) {
  const auto package = hub::open_package(options.cases.package);
  const cases::CaseFile file = cases_to_explain(*package, options.cases);
  const std::string& saved = options.description;
  plan::Planner planner(
      package, saved.empty() ? Device(options.device).info()
                             : plan::device_from_json(Json::parse(read_file(saved), saved)));
  fmt::print("{} on {}\n", planner.manifest().op_id(), adapter_text(planner.device()));
  const store::Profile profile(store::profile_root(options.device), *package, planner.device());
  report_profile(profile);
  int status = 0;
  for (const cases::Case& item : file.cases) {
    fmt::print("\ncase {}\n", item.name);
    try {
      explain_case(planner, profile, item, options);
    } catch (const Error& error) {
      std::fflush(stdout);
      fmt::print(stderr, "wgk: {}: {}\n", item.name, error.what());
      status = 1;
    }
  }
  return status;
}

}  // namespace

Action explain_command(CLI::App& command) {
  const auto options = std::make_shared<ExplainOptions>();
  options->cases.add_to(command);
  command.add_flag("--wgsl", options->wgsl, "Print the rendered shaders too");
  command.add_flag("--no-constants", options->no_constants, "Do not take weights to be constant");
  command
      .add_option("--device", options->description,
                  "Plan for a description saved by `wgk devices --save`; needs no GPU")
      ->type_name("FILE");
  options->setting.add_to(command);
  add_profile_option(command, options->device);
  add_device_options(command, options->device);
  add_shape_option(command, options->shapes);
  return [options, &command] {
    const std::string& name = options->cases.package;
    check_options(command, is_model(name), {"--shape"}, {});
    if (!is_model(name)) return explain(*options);
    fmt::print("{}\n", prepared_model(name, options->device, options->shapes).explain());
    return 0;
  };
}

}  // namespace wgk::cli
