// A manifest's scopes are fixed, so every name in an expression is checked when it is read.
#include <algorithm>

#include "base/fail.h"
#include "package/reader.h"

namespace wgk::package {

bool Reader::is_visible(const lang::Name& name, const Visible* visible) const {
  for (; visible != nullptr; visible = visible->outer) {
    if (visible->block->positions.contains(name)) return true;
  }
  const auto builtin = find_builtin(name);
  const auto& variables = manifest_.type_variables;
  return (builtin && builtin != Builtin::Env) ||
         std::ranges::find(variables, name.text) != variables.end();
}

std::string Reader::first_unknown_name(const Formula& formula, const Visible& visible) const {
  std::string unknown;
  for (const lang::Name& name : formula.variables()) {
    if (!is_visible(name, &visible)) return name.text;
  }
  for (const Formula& part : formula.parts()) {
    if (unknown.empty()) unknown = first_unknown_name(part, visible);
  }
  return unknown;
}

Formula Reader::read_formula(const Json& json, const Visible& visible) {
  Formula formula(json, parsed_);
  const std::string unknown = first_unknown_name(formula, visible);
  if (!unknown.empty()) json.fail(fmt::format("unknown name {}", json_quote(unknown)));
  return formula;
}

std::optional<Formula> Reader::read_formula_if(const Json& owner, std::string_view key,
                                               const Visible& visible) {
  const Json* json = owner.find(key);
  return json != nullptr ? std::optional(read_formula(*json, visible)) : std::nullopt;
}

void Reader::read_derives(const Json& owner, Derives& block, const Visible* outer) {
  // The block grows as it is read, so an entry sees just those before it.
  const Visible visible{&block, outer};
  for (const Json& entry : owner.members_of("derive")) {
    block.entries.push_back(read_formula(entry, visible));
    block.positions.emplace(entry.key(), block.entries.size() - 1);
  }
}

lang::Template Reader::read_message(const Json& text) {
  const auto [entry, is_new] = parsed_messages_.try_emplace(&text);
  if (is_new) {
    parsed_.allowance.charge_parsing(text);
    entry->second = lang::Template::parse(text.string(), text.where().text());
  }
  return entry->second;
}

std::vector<Guard> Reader::read_guards(const Json& owner, std::string_view key, Variant* variant) {
  std::vector<Guard> guards;
  for (const Json& json : owner.items_of(key)) {
    Guard guard{Formula(json, parsed_), {}, {}};
    if (guard.condition.expression() == nullptr) json.fail("a guard must be an expression");
    guard.unknown_name = first_unknown_name(guard.condition, top_);
    if (!guard.unknown_name.empty()) {
      if (variant == nullptr) {
        json.fail(fmt::format("unknown name {}", json_quote(guard.unknown_name)));
      }
      variant->guards_read_own_derives = true;
      guard.unknown_name = first_unknown_name(guard.condition, {&variant->derives, &top_});
    }
    const auto found = json.is_string() ? messages_.find(json.string()) : messages_.end();
    if (found != messages_.end()) guard.message = read_message(*found->second);
    guards.push_back(std::move(guard));
  }
  return guards;
}

}  // namespace wgk::package
