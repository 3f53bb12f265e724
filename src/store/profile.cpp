#include "store/profile.h"

#include <algorithm>
#include <cctype>

#include "base/fail.h"
#include "base/sha256.h"
#include "plan/device.h"

namespace wgk::store {
namespace {

constexpr int kProfileVersion = 1;

std::string short_digest(std::string_view text) { return sha256_hex(text).substr(0, 16); }

/// The version is in the name too, so that two releases of wgk never write the same file.
std::string entry_suffix() { return fmt::format(".v{}.json", kProfileVersion); }

bool inputs_settle_dtype(const package::Manifest& manifest, const package::Port& output) {
  return output.dtypes.size() == 1 ||
         std::ranges::any_of(manifest.ports, [&](const package::Port& port) {
           return port.is_input && !port.optional && port.type_variable == output.type_variable;
         });
}

Json tensor_key(const package::Manifest& manifest, const package::Port& port,
                const plan::TensorRequest& tensor) {
  Json key = Json::object();
  if (tensor.dtype && (port.is_input || !inputs_settle_dtype(manifest, port))) {
    key.add("dtype", to_string(stored_dtype(*tensor.dtype, port.form_for(*tensor.dtype))));
  }
  if (tensor.shape && (port.is_input || !port.shape)) key.add("shape", Json::list(*tensor.shape));
  if (tensor.constant) key.add("constant", true);
  if (tensor.shared) key.add("shared", true);
  return key;
}

/// The last value of that name, with a boolean as the number that it equals in expressions.
std::optional<Json> given_value(const Values& values, std::string_view name) {
  std::optional<Json> result;
  for (const Value::Member& member : values) {
    if (member.name != name) continue;
    const bool* flag = std::get_if<bool>(&member.value.data());
    result = flag != nullptr ? Json(*flag ? 1 : 0) : Json(member.value);
  }
  return result;
}

/// Equal for calls that differ only in order, or in spelling out what the manifest implies.
Json call_key(const package::Manifest& manifest, const plan::Request& request) {
  Json tensors = Json::object();
  for (size_t i = 0; i < manifest.ports.size(); ++i) {
    const package::Port& port = manifest.ports[i];
    if (!request.tensors[i] && (port.is_input || port.optional)) continue;
    tensors.add(port.name,
                tensor_key(manifest, port, request.tensors[i].value_or(plan::TensorRequest())));
  }
  Json attributes = Json::object();
  for (const package::Attribute& attribute : manifest.attributes) {
    const auto given = given_value(request.attributes, attribute.name);
    if (const auto& value = given ? given : attribute.default_value) {
      attributes.add(attribute.name, *value);
    }
  }
  Json args = Json::object();
  for (const package::Arg& arg : manifest.args) {
    if (const auto value = given_value(request.args, arg.name)) args.add(arg.name, *value);
  }
  return Json::object({{"tensors", tensors}, {"attrs", attributes}, {"args", args}});
}

/// Nothing for a file that is damaged or of another version.
std::optional<std::pair<std::string, Setting>> read_entry(const fs::path& path) {
  try {
    const Json json = Json::parse(read_file(path, package::kMaxFileBytes), path.string());
    if (json.at("version").integer() != kProfileVersion) return std::nullopt;
    return std::pair(json.at("call").dump_line(),
                     Setting{json.at("variant").string(), json.values_of("tunables")});
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

fs::path default_profile_root() {
  if (const auto folder = environment("WGK_PROFILE_DIR")) return *folder;
  fs::path data = environment("XDG_DATA_HOME").value_or("");
#ifdef _WIN32
  if (data.empty()) data = environment("APPDATA").value_or("");
#else
  if (const auto home = environment("HOME"); home && data.empty()) {
    data = fs::path(*home) / ".local" / "share";
  }
#endif
  return data.empty() ? data : data / "wgk" / "profiles";
}

fs::path profile_root(const DeviceOptions& options) {
  return options.profile_folder.value_or(default_profile_root());
}

runtime::FindTuning stored_tunings(const DeviceOptions& options) {
  return [root = profile_root(options)](const package::Package& package, const DeviceInfo& device) {
    Profile profile(root, package, device);
    return profile.empty() ? runtime::Tuning()
                           : std::bind_front(&Profile::tuned, std::move(profile));
  };
}

Profile::Profile(fs::path root, const package::Package& package, DeviceInfo device)
    : root_(std::move(root)), package_(package), device_(std::move(device)) {
  // The digest reads every template, which only an op that was ever tuned should pay for.
  std::error_code error;
  if (root_.empty() || !fs::exists(op_folder(), error)) return;
  try {
    for (const fs::directory_entry& file : fs::directory_iterator(folder(), error)) {
      if (!file.path().filename().string().ends_with(entry_suffix())) continue;
      if (auto entry = read_entry(file.path())) settings_.insert(std::move(*entry));
    }
  } catch (const std::runtime_error&) {
    settings_.clear();  // A broken template is for the call that needs it to report.
  }
}

fs::path Profile::op_folder() const {
  std::string name = package_.manifest().op_id();
  const auto is_odd = [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; };
  std::ranges::replace_if(name, is_odd, '_');
  if (name.starts_with('.')) name[0] = '_';
  return root_ / name;
}

Json Profile::identity() const {
  return Json::object({{"package", package_.digest()}, {"device", plan::to_json(device_)}});
}

fs::path Profile::folder() const { return op_folder() / short_digest(identity().dump_line()); }

const Setting* Profile::find(const plan::Request& request) const {
  if (empty() || !request.variant.empty() || !request.tunables.empty()) return nullptr;
  const auto found = settings_.find(call_key(package_.manifest(), request).dump_line());
  return found == settings_.end() ? nullptr : &found->second;
}

std::optional<plan::Request> Profile::tuned(const plan::Request& request) const {
  const Setting* setting = find(request);
  if (setting == nullptr) return std::nullopt;
  plan::Request result = request;
  result.variant = setting->variant;
  result.tunables = setting->tunables;
  return result;
}

void Profile::save(const plan::Request& request, const std::optional<Setting>& setting,
                   const Json& evidence) const {
  const Json call = call_key(package_.manifest(), request);
  const fs::path path = folder() / (short_digest(call.dump_line()) + entry_suffix());
  const bool readable = read_entry(path).has_value();
  if (!setting) {
    if (readable) fs::remove(path);
    return;
  }
  fs::create_directories(path.parent_path());
  if (!readable && fs::exists(path)) {
    const std::string old = read_file(path);
    write_file(path.string() + "." + short_digest(old) + ".unreadable", old);
  }
  write_file(path, Json::object({{"version", kProfileVersion},
                                 {"op", package_.manifest().op_id()},
                                 {"package", package_.digest()},
                                 {"adapter", device_.name},
                                 {"driver", device_.driver},
                                 {"call", call},
                                 {"variant", setting->variant},
                                 {"tunables", Json(Value(setting->tunables))},
                                 {"measured", evidence}})
                       .dump());
}

}  // namespace wgk::store
