#include "plan/select.h"

#include <algorithm>
#include <unordered_map>

#include "base/fail.h"
#include "base/text.h"
#include "plan/device.h"
#include "plan/guards.h"

namespace wgk::plan {
namespace {

using package::Variant;

std::string too_many_bindings(const Variant& variant, const DeviceInfo& device) {
  for (const package::Pass* pass : variant.passes()) {
    const auto uniforms = static_cast<uint64_t>(
        std::ranges::count(pass->bindings, package::Access::Uniform, &package::Binding::access));
    for (const auto& [count, limit] :
         {std::pair(pass->bindings.size() - uniforms, "maxStorageBuffersPerShaderStage"),
          std::pair(uniforms, "maxUniformBuffersPerShaderStage")}) {
      if (count > limit_of(device, limit)) {
        return fmt::format("the pass {} binds {} buffers; {} is {}", pass->id, count, limit,
                           limit_of(device, limit));
      }
    }
  }
  return {};
}

/// What a variant's guards see: the top level, and its own derives for names unknown there.
class GuardScope : public lang::Scope {
 public:
  GuardScope(const Contract& contract, const Variant& variant)
      : Scope(contract.scope().budget()),
        top_(contract.scope()),
        builtins_(contract.builtins_for(variant)),
        own_(budget(), variant.derives, builtins_, &top_) {}

  const lang::Value* find(const lang::Name& name) const override {
    const lang::Value* value = top_.find(name);
    return value != nullptr ? value : own_.find(name);
  }

 private:
  const Frame& top_;
  Builtins builtins_;
  Frame own_;
};

/// Variants that fail for one reason share a line.
std::string refusal(const std::vector<Verdict>& verdicts) {
  std::vector<std::pair<std::string, std::vector<std::string>>> groups;
  std::unordered_map<std::string_view, size_t> positions;
  for (const Verdict& verdict : verdicts) {
    const auto [position, is_new] = positions.emplace(verdict.reason, groups.size());
    if (is_new) groups.push_back({verdict.reason, {}});
    groups[position->second].second.push_back(verdict.variant->id);
  }
  std::string text = "no variant can serve this call";
  for (const auto& [reason, ids] : groups)
    text += fmt::format("\n  {}: {}", list_text(ids), reason);
  return text;
}

}  // namespace

Selector::Selector(const package::Manifest& manifest, const DeviceInfo& device)
    : manifest_(manifest), avoided_(manifest.variants.size()) {
  for (const Variant& variant : manifest.variants) {
    unfit_.push_back(
        variant.requirements.unmet_by(device).value_or(too_many_bindings(variant, device)));
  }
}

Selector::Standing Selector::standing(size_t index, const Contract& contract,
                                      std::string* reason) const {
  if (!unfit_[index].empty()) {
    if (reason != nullptr) *reason = unfit_[index];
    return Standing::Rejected;
  }
  const Variant& variant = manifest_.variants[index];
  const auto standing_in = [&](const lang::Scope& scope) {
    for (const package::Guard& guard : variant.when) {
      if (holds(guard, scope)) continue;
      if (reason != nullptr) *reason = why_not(guard, scope, contract.scope());
      return Standing::Rejected;
    }
    for (const package::Guard& guard : variant.demote_when) {
      if (!holds(guard, scope)) continue;
      if (reason != nullptr) {
        *reason = "demoted because " + with_values(*guard.condition.expression(), scope);
      }
      return Standing::Demoted;
    }
    return Standing::Eligible;
  };
  return variant.guards_read_own_derives ? standing_in(GuardScope(contract, variant))
                                         : standing_in(contract.scope());
}

bool Selector::is_superseded(size_t index, const Contract& contract, std::string* reason) const {
  return std::ranges::any_of(manifest_.variants[index].superseded_by, [&](size_t other) {
    contract.scope().budget().spend(1);
    if (avoided_[other] || standing(other, contract, nullptr) != Standing::Eligible) return false;
    if (reason != nullptr) *reason = "superseded by " + manifest_.variants[other].id;
    return true;
  });
}

const Variant* Selector::choose(const Contract& contract, const std::string& forced) const {
  const Variant* demoted = nullptr;
  for (size_t i = 0; i < manifest_.variants.size(); ++i) {
    const Variant& variant = manifest_.variants[i];
    if (forced.empty() ? avoided_[i].load() : variant.id != forced) continue;
    const Standing result = standing(i, contract, nullptr);
    if (result == Standing::Rejected) continue;
    if (forced.empty() && is_superseded(i, contract, nullptr)) continue;
    if (result == Standing::Eligible) return &variant;
    if (demoted == nullptr) demoted = &variant;
  }
  return demoted;
}

void Selector::avoid(std::string_view feature) {
  for (size_t i = 0; i < avoided_.size(); ++i) {
    if (std::ranges::count(manifest_.variants[i].requirements.features, feature) > 0) {
      avoided_[i] = true;
    }
  }
}

const Variant& Selector::select(const Contract& contract, const std::string& forced) const {
  if (const Variant* variant = choose(contract, forced)) return *variant;
  const std::vector<Verdict> verdicts = judge(contract, forced);
  if (forced.empty()) throw RequestError(refusal(verdicts));
  for (const Verdict& verdict : verdicts) {
    if (verdict.variant->id == forced) {
      fail<RequestError>("the variant {} cannot serve this call: {}", forced, verdict.reason);
    }
  }
  fail<RequestError>("there is no variant {}; the variants are {}", json_quote(forced),
                     list_text(manifest_.variants, std::mem_fn(&Variant::id)));
}

std::vector<Verdict> Selector::judge(const Contract& contract, const std::string& forced) const {
  const Variant* chosen = choose(contract, forced);
  std::vector<Verdict> verdicts;
  for (size_t i = 0; i < manifest_.variants.size(); ++i) {
    Verdict& verdict = verdicts.emplace_back();
    verdict.variant = &manifest_.variants[i];
    verdict.eligible = standing(i, contract, &verdict.reason) != Standing::Rejected;
    if (verdict.variant == chosen) {
      verdict.reason.clear();
    } else if (verdict.reason.empty() && avoided_[i]) {
      verdict.reason = "the shader compiler rejects the experimental WGSL that it needs";
    } else if (verdict.reason.empty() && !is_superseded(i, contract, &verdict.reason)) {
      verdict.reason = forced.empty() ? "eligible, but later in priority" : "eligible, not forced";
    }
  }
  return verdicts;
}

}  // namespace wgk::plan
