#include "package/shorthands.h"

#include <utility>

#include "base/fail.h"
#include "lang/unparse.h"

namespace wgk::package {
namespace {

// These two pass over what has the wrong form, which the reader will refuse in its own words.

Json* member_in(Json* owner, std::string_view key) {
  return owner != nullptr && owner->is_object() ? owner->find(key) : nullptr;
}

std::span<Json> children_in(Json& owner, std::string_view key) {
  Json* member = member_in(&owner, key);
  return member != nullptr ? member->children() : std::span<Json>();
}

/// A formula as one expression.
std::string expression_of(const Json& formula) {
  if (formula.is_string()) return formula.string();
  if (!formula.is_list() && !formula.is_object()) {
    return lang::literal_text(lang::Value::from(formula.value()));
  }
  std::string parts;
  for (const Json& part : formula.is_list() ? formula.items() : formula.members()) {
    if (!parts.empty()) parts += ", ";
    if (formula.is_object()) parts += lang::literal_text(lang::Value::string(part.key())) + ": ";
    parts += expression_of(part);
  }
  return formula.is_list() ? "[" + parts + "]" : "{" + parts + "}";
}

template <class Work>
auto located_at(const Json& json, const Work& work) {
  try {
    return work();
  } catch (const PackageError& error) {
    json.fail(error.what());
  }
}

}  // namespace

bool is_parameter(const Json& derive) {
  return derive.is_object() && !derive.members().empty() &&
         derive.members().front().key() == kParameter;
}

Shorthands::Shorthands(Json& manifest, Allowance& allowance) : allowance_(allowance) {
  spell_out_derives(manifest, top_);
  spell_out_guards(manifest, "when");
  for (const char* role : {"inputs", "outputs"}) {
    for (Json& tensor : children_in(manifest, role)) {
      for (const char* key : {"rank", "shape"})
        spell_out(member_in(&tensor, key), top_.definitions);
      for (const char* key : {"min", "below", "first", "last"}) {
        spell_out(member_in(member_in(&tensor, "contents"), key), top_.definitions);
      }
    }
  }
  // The table's bindings are evaluated in each pass, which may give a name another value.
  const lang::Definitions any_pass(top_.definitions, false);
  for (Json& binding : children_in(manifest, "bindings")) spell_out_uniform(binding, any_pass);
}

void Shorthands::spell_out_variant(Json& variant) {
  Block block = top_.inner();
  spell_out_derives(variant, block);
  spell_out_guards(variant, "when");
  spell_out_guards(variant, "demoteWhen");
  for (Json& scratch : children_in(variant, "intermediates")) {
    spell_out(member_in(&scratch, "shape"), block.definitions);
  }
  spell_out_steps(variant, block);
}

void Shorthands::spell_out_steps(Json& owner, const Block& variant) {
  for (Json& step : children_in(owner, "passes")) {
    spell_out(member_in(member_in(&step, "repeat"), "count"), variant.definitions);
    spell_out_steps(step, variant);
    Block block = variant.inner();
    spell_out_derives(step, block);
    spell_out(member_in(&step, "dispatch"), block.definitions);
    for (Json& binding : children_in(step, "bindings")) {
      spell_out_uniform(binding, block.definitions);
    }
  }
}

void Shorthands::spell_out_derives(Json& owner, Block& block) {
  Json* derives = member_in(&owner, "derive");
  if (derives == nullptr || !derives->is_object()) return;
  std::vector<Json> entries = std::exchange(derives->children(), {});
  const auto keep = [&](const std::string& name, Json formula) {
    if (!block.names.insert(name).second) formula.fail(json_quote(name) + " is derived twice");
    derives->add(name, std::move(formula));
  };
  for (Json& entry : entries) {
    const std::string name = entry.key();
    if (is_parameter(entry)) {
      entry.allow_keys("a parameter", {kParameter});
      if (block.sees(name)) continue;
      entry.fail(fmt::format("whatever includes this must derive {}: {}", json_quote(name),
                             entry.at(kParameter).string()));
    }
    if (lang::Definitions::is_signature(name)) {
      located_at(entry, [&] { block.definitions.add_function(name, expression_of(entry)); });
      continue;
    }
    size_t hoisted = 0;
    const auto hoist = [&](std::string expression) {
      std::string own_name = fmt::format("{}__{}", name, ++hoisted);
      allowance_.charge(entry, sizeof(Json) + 3 * (own_name.size() + expression.size()));
      block.definitions.add_value(own_name, expression);
      keep(own_name, Json(std::move(expression)).placed_at(entry.where()));
      return own_name;
    };
    if (entry.is_string()) {
      rewrite(entry,
              [&] { return block.definitions.add_spelled_out(name, entry.string(), hoist); });
    } else {
      spell_out(&entry, block.definitions, hoist);
      block.definitions.add_value(name, expression_of(entry));
    }
    keep(name, std::move(entry));
  }
}

void Shorthands::spell_out_guards(Json& owner, std::string_view key) {
  for (Json& guard : children_in(owner, key)) {
    spell_out(guard.is_object() ? guard.find("check") : &guard, top_.definitions);
  }
}

void Shorthands::spell_out_uniform(Json& binding, const lang::Definitions& place) {
  for (Json& field : children_in(binding, "struct")) spell_out(member_in(&field, "value"), place);
}

void Shorthands::spell_out(Json* formula, const lang::Definitions& place,
                           const lang::Definitions::Hoist& hoist) {
  if (formula == nullptr) return;
  for (Json& part : formula->children()) spell_out(&part, place, hoist);
  if (!formula->is_string()) return;
  rewrite(*formula, [&] { return place.spell_out(formula->string(), hoist); });
}

void Shorthands::rewrite(Json& text, const std::function<std::optional<std::string>()>& spell) {
  auto strict = located_at(text, spell);
  if (!strict) return;
  allowance_.charge(text, strict->size());
  Json spelled = Json(std::move(*strict)).placed_at(text.where());
  text = std::move(Json::object().add(text.key(), std::move(spelled)));
}

}  // namespace wgk::package
