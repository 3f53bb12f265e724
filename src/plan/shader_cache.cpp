#include "plan/shader_cache.h"

#include <algorithm>
#include <sstream>
#include <unordered_set>

#include "base/fail.h"
#include "base/sha256.h"

namespace wgk::plan {
namespace {

/// Notes the names that a key must hold besides the declarations.
class RecordingScope : public TemplateScope {
 public:
  RecordingScope(const Frame& frame, const std::string& declarations,
                 std::vector<lang::Name>& names)
      : TemplateScope(frame, declarations), names_(names) {}

  const lang::Value* find(const lang::Name& name) const override {
    const lang::Value* value = TemplateScope::find(name);
    if (!is_device_or_env(value) && known_.insert(name).second) names_.push_back(name);
    return value;
  }

 private:
  std::vector<lang::Name>& names_;
  mutable std::unordered_set<lang::Name, lang::Name::Hash> known_;
};

std::string key_of(const package::Pass& pass, const Frame& scope,
                   const std::vector<lang::Name>& names, const std::string& declarations) {
  std::string key;
  key.reserve(declarations.size() + 16 * names.size() + 64);
  add_to_key(key, reinterpret_cast<uintptr_t>(&pass));
  add_to_key(key, declarations);
  for (const lang::Name& name : names) {
    try {
      const lang::Value* value = scope.find(name);
      add_to_key(key, value != nullptr);
      if (value != nullptr) value->add_to_key(key);
    } catch (const lang::EvalError&) {
      key += '!';  // Harmless if the template does not read it this time.
      scope.budget().spend(lang::kStepsPerError);
    }
  }
  scope.budget().spend(key.size() / 16);
  return key;
}

}  // namespace

TemplateScope::TemplateScope(const Frame& frame, const std::string& declarations)
    : Scope(frame.budget()), frame_(frame) {
  const lang::Object wgsl{{"resourceDeclarations", lang::Value::string(declarations)}};
  env_ = lang::Value::object({{"wgsl", lang::Value::object(wgsl)},
                              {"device", frame.builtins().get(package::Builtin::Device)}});
}

const lang::Value* TemplateScope::find(const lang::Name& name) const {
  const lang::Value* value = frame_.find(name);
  return value == &frame_.builtins().get(package::Builtin::Env) ? &env_ : value;
}

bool TemplateScope::is_device_or_env(const lang::Value* value) const {
  return value == &env_ || value == &frame_.builtins().get(package::Builtin::Device);
}

std::shared_ptr<const Shader> ShaderCache::get(const package::Pass& pass, const Frame& scope,
                                               const std::string& declarations) {
  std::string key = key_of(pass, scope, *names_with(pass, {}), declarations);
  std::unique_lock lock(mutex_);
  if (const auto* found = by_values_.find(key)) return *found;
  lock.unlock();
  Names read;
  auto shader = render(pass, RecordingScope(scope, declarations, read));
  const auto names = names_with(pass, read);
  scope.budget().spend(lang::kStepsPerMember * names->size());
  key = key_of(pass, scope, *names, declarations);
  lock.lock();
  return by_values_.put(std::move(key), std::move(shader));
}

std::shared_ptr<const ShaderCache::Names> ShaderCache::names_with(const package::Pass& pass,
                                                                  const Names& more) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Names>& names = names_read_[&pass];
  if (names && more.empty()) return names;
  Names all = names ? *names : Names();
  const std::unordered_set<lang::Name, lang::Name::Hash> known(all.begin(), all.end());
  std::ranges::copy_if(more, std::back_inserter(all),
                       [&](const lang::Name& name) { return !known.contains(name); });
  return names = std::make_shared<const Names>(std::move(all));
}

std::shared_ptr<const Shader> ShaderCache::render(const package::Pass& pass,
                                                  const lang::Scope& scope) {
  ++renders_;
  Shader shader;
  shader.wgsl = package_.shader(pass).render(scope);
  check_enables(pass, shader.wgsl);
  shader.digest = sha256_hex(shader.wgsl);
  for (const package::Binding& binding : pass.bindings) {
    shader.layout.push_back(binding.access);
    shader.digest += std::to_string(static_cast<int>(binding.access));
  }
  const std::scoped_lock lock(mutex_);
  if (const auto* found = by_digest_.find(shader.digest)) return *found;
  auto shared = std::make_shared<const Shader>(std::move(shader));
  return by_digest_.put(shared->digest, shared);
}

void ShaderCache::check_enables(const package::Pass& pass, std::string_view wgsl) const {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kFeatures{{
      {"f16", "shader-f16"},
      {"subgroups", "subgroups"},
      {"subgroup_size_control", "subgroup-size-control"},
      {"chromium_experimental_subgroup_matrix", "chromium-experimental-subgroup-matrix"},
  }};
  std::istringstream lines{std::string(wgsl)};
  for (std::string line; std::getline(lines, line);) {
    line.erase(0, line.find_first_not_of(" \t"));
    if (!line.starts_with("enable ")) continue;
    line.resize(std::min(line.find("//"), line.size()));
    std::ranges::replace_if(line, [](char c) { return c == ',' || c == ';'; }, ' ');
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      for (const auto& [extension, feature] : kFeatures) {
        if (word == extension && !device_.features.contains(feature)) {
          fail<RequestError>("{} enables {}, and {} lacks the feature {}", pass.shader, extension,
                             device_.name, feature);
        }
      }
    }
  }
}

}  // namespace wgk::plan
