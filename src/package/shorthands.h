// Finds the expressions of a source manifest, and has lang::Definitions spell each out as 2.1.
#pragma once

#include <string>
#include <unordered_set>

#include "base/json.h"
#include "lang/shorthand.h"
#include "package/allowance.h"

namespace wgk::package {

/// The key of `{"$parameter": "what it means"}`, which stands for a derive that a fragment needs.
inline constexpr std::string_view kParameter = "$parameter";
bool is_parameter(const Json& derive);

class Shorthands {
 public:
  /// Spells out all of the manifest but its variants.
  Shorthands(Json& manifest, Allowance& allowance);

  /// For a variant whose `forEach` values are in place.
  void spell_out_variant(Json& variant);

 private:
  struct Block {
    lang::Definitions definitions;
    const Block* outer = nullptr;
    std::unordered_set<std::string> names;

    Block inner() const { return {{definitions, true}, this, {}}; }
    bool sees(const std::string& name) const {
      return names.contains(name) || (outer != nullptr && outer->sees(name));
    }
  };

  void spell_out_derives(Json& owner, Block& block);
  void spell_out_steps(Json& owner, const Block& variant);
  void spell_out_guards(Json& owner, std::string_view key);
  void spell_out_uniform(Json& binding, const lang::Definitions& place);
  void spell_out(Json* formula, const lang::Definitions& place,
                 const lang::Definitions::Hoist& hoist = {});
  void rewrite(Json& text, const std::function<std::optional<std::string>()>& spell);

  Allowance& allowance_;
  lang::Budget budget_;
  Block top_{lang::Definitions(budget_), nullptr, {}};
};

}  // namespace wgk::package
