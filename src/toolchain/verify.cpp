#include "toolchain/verify.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/fail.h"
#include "base/text.h"
#include "cases/case.h"
#include "graph/rules.h"
#include "package/metadata.h"
#include "plan/device.h"
#include "plan/planner.h"
#include "toolchain/capable_devices.h"

namespace wgk::toolchain {
namespace {

using package::Variant;

/// Each "a.b" that starts a chain of members in an expression, outside its string literals.
std::vector<std::pair<std::string, std::string>> members_read_by(std::string_view source) {
  const auto word_end = [&](size_t at) {
    while (at < source.size() &&
           (std::isalnum(static_cast<unsigned char>(source[at])) != 0 || source[at] == '_')) {
      ++at;
    }
    return at;
  };
  std::vector<std::pair<std::string, std::string>> members;
  char quote = 0;
  for (size_t at = 0; at < source.size(); ++at) {
    const char c = source[at];
    if (quote != 0) {
      if (c == '\\') ++at;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (const size_t dot = word_end(at); dot > at) {
      const size_t end = source.substr(dot).starts_with('.') ? word_end(dot + 1) : dot;
      if (end > dot && (at == 0 || source[at - 1] != '.') && !source.substr(end).starts_with('(')) {
        members.emplace_back(source.substr(at, dot - at), source.substr(dot + 1, end - dot - 1));
      }
      at = end - 1;
    }
  }
  return members;
}

template <class Declared>
bool declares(const std::vector<Declared>& list, const std::string& name) {
  return std::ranges::find(list, name, &Declared::name) != list.end();
}

bool rule_may_have(const graph::Rule& rule, const std::string& scope, const std::string& name) {
  if (std::ranges::count(graph::kRuleObjects, scope) == 0) return true;
  return std::ranges::any_of(rule.nodes, [&](const graph::NodePattern& node) {
    if (scope == "attrs") return node.outputs[0] == name;
    return std::ranges::count(node.inputs, name) + std::ranges::count(node.outputs, name) > 0;
  });
}

class Verifier {
 public:
  explicit Verifier(const package::Package& package)
      : package_(package), manifest_(package.manifest()), json_(package.documents().manifest) {}

  Findings run() && {
    if (package_.is_packed()) attempt([&] { check_metadata(); });
    for (const Variant& variant : manifest_.variants) {
      check_guards(variant);
      for (const package::Pass* pass : variant.passes()) attempt([&] { package_.shader(*pass); });
    }
    check_expressions(json_);
    check_unused_bindings();
    for (const char* file : {"test.json", "bench.json"}) attempt([&] { check_cases(file); });
    attempt([&] { check_rules(); });
    return std::move(findings_);
  }

 private:
  void note(std::vector<std::string>& list, const std::string& text) {
    if (noted_.insert(text).second) list.push_back(text);
  }
  void error(const Location& where, const std::string& text) {
    note(findings_.errors, where.text() + ": " + text);
  }
  void warn(const Location& where, const std::string& text) {
    note(findings_.warnings, where.text() + ": " + text);
  }

  template <class Check>
  void attempt(const Check& check) {
    try {
      check();
    } catch (const Error& failure) {
      note(findings_.errors, failure.what());
    }
  }

  /// Loading has compared the digests of the files that are there.
  void check_metadata() {
    const package::Source& source = package_.source();
    const Json metadata = Json::parse(read_file(source.folder() / package::kMetadataFile),
                                      source.label(package::kMetadataFile));
    const Json& digests = metadata.at("digest").at("files");
    for (const Json& file : digests.members()) {
      if (!source.read(file.key())) error(file.where(), file.key() + " is listed, but missing");
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(source.folder())) {
      const std::string name = entry.path().filename().string();
      if (name != package::kMetadataFile && !name.starts_with('.') && !digests.find(name)) {
        warn(digests.where(), name + " is not listed, so it is never read");
      }
    }
    if (const Json& name = metadata.at("name"); name.string() != manifest_.op_id()) {
      error(name.where(), "the manifest is that of another op, " + manifest_.op_id());
    }
    if (const Json* files = metadata.follow("/webgpu/variants")) check_variant_files(*files);
  }

  void check_variant_files(const Json& files) {
    for (const Variant& variant : manifest_.variants) {
      const auto listed = files.items_of(variant.id);
      for (const package::Pass* pass : variant.passes()) {
        if (std::ranges::find(listed, pass->shader, &Json::string) != listed.end()) continue;
        error(files.where(),
              fmt::format("the files of the variant {} lack {}", variant.id, pass->shader));
      }
    }
  }

  void check_guards(const Variant& variant) {
    for (const auto* guards : {&variant.when, &variant.demote_when}) {
      for (const package::Guard& guard : *guards) {
        const Location& where = guard.condition.where();
        if (!guard.unknown_name.empty()) {
          error(where, "unknown name " + json_quote(guard.unknown_name));
        }
        for (const std::string& name : guard.condition.expression()->variables()) {
          const lang::Name key(name);
          if (variant.derives.positions.contains(key) &&
              !manifest_.derives.positions.contains(key)) {
            warn(where, fmt::format("this guard reads {}, a derive of its own variant, which other "
                                    "runtimes do not show to guards; derive it at the top level",
                                    name));
          }
        }
      }
    }
  }

  /// Looks for the places that hold expressions. Attributes and tunables hold only literals.
  void check_expressions(const Json& node) {
    constexpr std::array<std::string_view, 8> kFormulas{
        "derive", "when", "demoteWhen", "shape", "rank", "dispatch", "value", "count"};
    if (!node.is_list() && !node.is_object()) return;
    for (const Json& child : node.is_list() ? node.items() : node.members()) {
      if (child.key().starts_with("attribute") || child.key() == "tunables") continue;
      const bool names_things = (node.key() == "inputs" || node.key() == "outputs" ||
                                 node.key() == "bindings" || node.key() == "args");
      const bool formula =
          !names_things && std::ranges::find(kFormulas, child.key()) != kFormulas.end();
      formula ? check_formula(child) : check_expressions(child);
    }
  }

  /// A mistyped member is merely undefined, so nothing else would ever point at it.
  void check_formula(const Json& node) {
    if (node.is_list() || node.is_object()) {
      for (const Json& part : node.is_list() ? node.items() : node.members()) check_formula(part);
    }
    if (!node.is_string()) return;
    for (const auto& [scope, name] : members_read_by(node.string())) {
      if (manifest_.derives.positions.contains(lang::Name(scope))) continue;
      if (scope == "tunables") {
        const bool is_supplied =
            name == "CONSTANT" || name == "SHARED" || name == "VARIES" || name == "VIEWS";
        if (is_supplied || manifest_.has_tunable(name)) continue;
        warn(node.where(), fmt::format("tunables.{} is not declared, so it has no default", name));
      } else if (!may_have(scope, name)) {
        error(node.where(), fmt::format("unknown name \"{}.{}\"", scope, name));
      }
    }
  }

  bool may_have(const std::string& scope, const std::string& name) const {
    if (scope == "attrs") return declares(manifest_.attributes, name);
    if (scope == "args") return declares(manifest_.args, name);
    if (scope == "dtypes" || scope == "logicalDtypes") {
      return std::ranges::count(manifest_.type_variables, name) > 0;
    }
    const bool by_tensor =
        scope == "shapes" || scope == "ranks" || scope == "present" || scope == "tensorDtypes";
    return !by_tensor || declares(manifest_.ports, name);
  }

  void check_rules() {
    const graph::Rules rules = graph::Rules::read(package_.source(), &manifest_);
    const auto in_manifest = [&](const auto&... member) { return may_have(member...); };
    if (rules.flops) check_members(*rules.flops, in_manifest);
    for (const auto& dtype : rules.dtypes) check_members(dtype.value, in_manifest);
    for (const graph::Rule& rule : rules.replaces) {
      const auto in_rule = [&](const auto&... member) { return rule_may_have(rule, member...); };
      for (const package::Formula& condition : rule.when) check_members(condition, in_rule);
      for (const auto* formulas : {&rule.derives, &rule.attributes, &rule.tensors}) {
        for (const auto& entry : *formulas) check_members(entry.value, in_rule);
      }
    }
  }

  template <class Exists>
  void check_members(const package::Formula& formula, const Exists& exists) {
    for (const package::Formula& part : formula.parts()) check_members(part, exists);
    if (formula.expression() == nullptr) return;
    for (const auto& [scope, name] : members_read_by(formula.expression()->source())) {
      if (exists(scope, name)) continue;
      error(formula.where(), fmt::format("unknown name \"{}.{}\"", scope, name));
    }
  }

  static void collect_binding_keys(const Json& owner, std::set<std::string>& keys) {
    for (const Json& step : owner.items_of("passes")) {
      collect_binding_keys(step, keys);
      for (const Json& entry : step.items_of("bindings")) {
        if (entry.is_string()) keys.insert(entry.string());
      }
    }
  }

  /// Loading checks the bindings that some pass uses.
  void check_unused_bindings() {
    std::set<std::string> used;
    for (const Json& variant : json_.items_of("variants")) collect_binding_keys(variant, used);
    for (const Json& binding : json_.members_of("bindings")) {
      if (used.contains(binding.key())) continue;
      warn(binding.where(), "no pass uses the binding " + json_quote(binding.key()));
      attempt([&] {
        binding.allow_keys("a binding",
                           {"name", "arg", "scratch", "buffer", "elementType", "length", "struct"});
        const Json* tensor = binding.find("arg");
        if (tensor != nullptr && !manifest_.find_port(tensor->string())) {
          tensor->fail("there is no tensor " + json_quote(tensor->string()));
        }
      });
    }
  }

  void check_cases(const std::string& name) {
    if (!cases::CaseFile::exists(package_, name)) return;
    const cases::CaseFile file = cases::CaseFile::of(package_, name);
    const std::string label = package_.source().label(name);
    for (const Value::Member& tunable : file.tunable_space) {
      if (manifest_.has_tunable(tunable.name)) continue;
      note(findings_.warnings,
           fmt::format("{}: tunableSpace names {}, which is not declared", label, tunable.name));
    }
    const bool can_render = findings_.errors.empty();
    for (const cases::Case& item : file.cases) {
      if (!item.unsupported.empty()) {
        note(findings_.errors, item.unsupported);
      } else if (can_render) {
        attempt([&] { check_case(item, label); });
      }
    }
  }

  /// Renders the case on the least device, or else on the first better one that serves it.
  void check_case(const cases::Case& item, const std::string& label) {
    plan::Request request;
    try {
      request = item.request(manifest_, true);
    } catch (const RequestError& failure) {
      fail<PackageError>("{}: the case {}: {}", label, item.name, failure.what());
    }
    std::optional<std::string> refusal = render(planner_, request);
    if (!refusal || !item.skip_reason.empty()) return;
    for (DeviceInfo& device : capable_devices(manifest_, item.requirements)) {
      plan::Planner planner(borrowed_package_, std::move(device));
      refusal = render(planner, request);
      if (!refusal) return;
    }
    fail<PackageError>("{}: every device refuses the case {}: {}", label, item.name, *refusal);
  }

  /// Renders the templates of every eligible variant. Gives the reason if the call is refused.
  static std::optional<std::string> render(plan::Planner& planner, plan::Request request) {
    try {
      planner.plan(request);
    } catch (const RequestError& refusal) {
      return refusal.what();
    }
    for (const plan::Verdict& verdict : planner.judge(request)) {
      request.variant = verdict.variant->id;
      try {
        if (verdict.eligible) planner.plan(request);
      } catch (const RequestError&) {
        continue;  // This variant needs higher limits, and was not the one chosen.
      }
    }
    return std::nullopt;
  }

  const package::Package& package_;
  const package::Manifest& manifest_;
  const Json& json_;
  std::shared_ptr<const package::Package> borrowed_package_{std::shared_ptr<void>(), &package_};
  plan::Planner planner_{borrowed_package_, plan::baseline_device()};
  std::set<std::string> noted_;
  Findings findings_;
};

}  // namespace

Findings verify(const package::Package& package) { return Verifier(package).run(); }

}  // namespace wgk::toolchain
