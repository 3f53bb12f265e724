// Questions that a loaded manifest answers. The read_*.cpp files build it.
#include "package/manifest.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace wgk::package {
namespace {

void collect_passes(const std::vector<Step>& steps, std::vector<const Pass*>& passes) {
  for (const Step& step : steps) {
    if (const auto* pass = std::get_if<Pass>(&step.what)) {
      passes.push_back(pass);
    } else {
      collect_passes(std::get<RepeatGroup>(step.what).steps, passes);
    }
  }
}

size_t port_with_role(const Manifest& manifest, std::string_view name, bool Port::* role,
                      std::string_view role_name) {
  const auto index = manifest.find_port(name);
  if (index && manifest.ports[*index].*role) return *index;
  std::vector<std::string> names;
  for (const Port& port : manifest.ports) {
    if (port.*role) names.push_back(port.name);
  }
  fail<RequestError>("{}: there is no {} {}; the {}s are {}", manifest.name, role_name,
                     json_quote(name), role_name, list_text(names));
}

bool matches(const MatrixConfig& wanted, const MatrixConfig& offered) {
  const auto same = [](const auto& want, const auto& have) {
    return want == std::remove_cvref_t<decltype(want)>() || want == have;
  };
  return same(wanted.component_type, offered.component_type) &&
         same(wanted.result_type, offered.result_type) && same(wanted.m, offered.m) &&
         same(wanted.n, offered.n) && same(wanted.k, offered.k);
}

}  // namespace

std::optional<Builtin> find_builtin(const lang::Name& name) {
  static const auto builtins = [] {
    constexpr std::array<std::string_view, kBuiltinCount> kNames{
        "shapes",     "ranks",   "present",  "tensorDtypes", "dtypes",    "logicalDtypes",
        "attrs",      "args",    "tunables", "repeat",       "device",    "DISPATCH_FOLD_WIDTH",
        "op",         "variant", "pass",     "source",       "constants", "f16Ok",
        "f16Allowed", "env"};
    std::unordered_map<lang::Name, Builtin, lang::Name::Hash> table;
    for (size_t i = 0; i < kNames.size(); ++i) table.emplace(kNames[i], static_cast<Builtin>(i));
    return table;
  }();
  const auto found = builtins.find(name);
  return found == builtins.end() ? std::nullopt : std::optional(found->second);
}

Form Port::form_for(DType dtype) const {
  return dtype == (form == Form::PackedBytes ? DType::Uint8 : DType::Int64) ? form : Form::Plain;
}

MatrixConfig read_matrix_config(const Json& json) {
  json.allow_keys("a matrix config", {"componentType", "resultComponentType", "M", "N", "K"});
  const auto size = [&](std::string_view key) {
    const Json* value = json.find(key);
    return value != nullptr ? static_cast<uint32_t>(value->integer()) : 0;
  };
  return {json.string_or("componentType", ""), json.string_or("resultComponentType", ""), size("M"),
          size("N"), size("K")};
}

Requirements Requirements::read(const Json* json) {
  Requirements result;
  if (json == nullptr) return result;
  json->allow_keys("\"requires\"", {"features", "limits", "subgroupMatrixConfigs"});
  for (const Json& feature : json->items_of("features"))
    result.features.push_back(feature.string());
  for (const Json& limit : json->members_of("limits")) {
    result.limits.emplace_back(limit.key(), limit.number());
  }
  for (const Json& config : json->items_of("subgroupMatrixConfigs")) {
    result.matrix_configs.push_back(read_matrix_config(config));
  }
  return result;
}

std::optional<std::string> Requirements::unmet_by(const DeviceInfo& device) const {
  for (const std::string& feature : features) {
    if (!device.features.contains(feature)) return "the device lacks the feature " + feature;
  }
  for (const auto& [name, least] : limits) {
    const auto found = device.limits.find(name);
    const uint64_t limit = found == device.limits.end() ? 0 : found->second;
    if (static_cast<double>(limit) < least) {
      return fmt::format("needs {} of at least {}; the device has {}", name, least, limit);
    }
  }
  // All must match, so that a shader which the device cannot compile is never chosen.
  for (const MatrixConfig& wanted : matrix_configs) {
    const auto offered = [&](const MatrixConfig& config) { return matches(wanted, config); };
    if (std::ranges::none_of(device.matrix_configs, offered)) {
      return fmt::format("the device has no {}x{}x{} {} subgroup matrices", wanted.m, wanted.n,
                         wanted.k, wanted.component_type);
    }
  }
  return std::nullopt;
}

std::vector<const Pass*> Variant::passes() const {
  std::vector<const Pass*> result;
  collect_passes(steps, result);
  return result;
}

std::optional<size_t> Manifest::find_port(std::string_view port_name) const {
  const auto found = std::ranges::find(ports, port_name, &Port::name);
  if (found == ports.end()) return std::nullopt;
  return found - ports.begin();
}

size_t Manifest::input(std::string_view port_name) const {
  return port_with_role(*this, port_name, &Port::is_input, "input");
}

size_t Manifest::output(std::string_view port_name) const {
  return port_with_role(*this, port_name, &Port::is_output, "output");
}

bool Manifest::has_tunable(std::string_view tunable) const {
  // Any package may read these, and none declares them.
  if (tunable == "VARIES" || tunable == "VIEWS") return true;
  const auto in = [&](const lang::Object& defaults) {
    return std::ranges::find(defaults, tunable, &lang::Object::value_type::first) != defaults.end();
  };
  return in(tunables) || std::ranges::any_of(variants, in, &Variant::tunables);
}

}  // namespace wgk::package
