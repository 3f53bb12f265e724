#include "package/lower.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/fail.h"
#include "package/reader.h"
#include "package/shorthands.h"

namespace wgk::package {
namespace {

constexpr size_t kMaxConditions = 8;
constexpr std::string_view kNot = "not ";

/// The `when` of a binding, pass or intermediate: an expression, or "not" and one.
struct Condition {
  std::string expression;
  bool negated = false;

  explicit Condition(const Json& when) : expression(when.string()) {
    negated =
        expression.starts_with(kNot) && expression.find(' ', kNot.size()) == std::string::npos;
    if (negated) expression.erase(0, kNot.size());
  }

  /// Its last word, which names the variants where it holds: "present.bias" gives "bias".
  std::string label() const { return expression.substr(expression.find_last_of(". ") + 1); }
};

/// The string `node` with `value` in place of each placeholder.
std::string replaced(const Json& node, const std::string& placeholder, const Json& value,
                     Allowance& allowance) {
  const std::string& text = node.string();
  allowance.charge_tree(value);
  const std::string replacement = value.is_string() ? value.string() : value.dump_line();
  std::string result;
  size_t done = 0;
  for (size_t at; (at = text.find(placeholder, done)) != std::string::npos;) {
    allowance.charge(node, replacement.size());
    result.append(text, done, at - done).append(replacement);
    done = at + placeholder.size();
  }
  return result.append(text, done);
}

/// Puts `values` in place of each "${name}". A string that is just that takes the value's type.
void substitute(Json& node, const Json& values, Allowance& allowance) {
  for (Json& child : node.children()) substitute(child, values, allowance);
  if (!node.is_string() || node.string().find("${") == std::string::npos) return;
  Json result = Json(node.string()).placed_at(node.where());
  for (const Json& value : values.members()) {
    const std::string placeholder = "${" + value.key() + "}";
    const std::string& text = result.string();
    // A search may compare much of the placeholder at each "$".
    const auto dollars = static_cast<size_t>(std::ranges::count(text, '$'));
    allowance.charge(node, text.size() + placeholder.size() * (dollars + 1));
    if (text == placeholder) {
      result = allowance.copy(value);
      break;
    }
    if (text.find(placeholder) == std::string::npos) continue;
    result = Json(replaced(result, placeholder, value, allowance)).placed_at(node.where());
  }
  node = std::move(Json::object().add(node.key(), std::move(result).placed_at(node.where())));
}

/// {"$for": {"name": [values]}, "$item": item} becomes a list, with an item for each value.
/// "$for" may also be a list of objects, as forEach is.
void expand_lists(Json& node, Allowance& allowance) {
  for (Json& child : node.children()) expand_lists(child, allowance);
  const Json* loop = node.is_object() ? node.find("$for") : nullptr;
  if (loop == nullptr) return;
  node.allow_keys("a \"$for\" list", {"$for", "$item"});
  if (!loop->is_list() && loop->members().size() != 1) {
    loop->fail("\"$for\" takes one name with its list of values, or a list of objects");
  }
  const Json& values = loop->is_list() ? *loop : loop->members().front();
  Json list = Json::list().placed_at(node.where());
  for (const Json& value : values.items()) {
    Json item = allowance.copy(node.at("$item"));
    allowance.charge(value, values.key().size());
    substitute(item, loop->is_list() ? value : Json::object({{values.key(), value}}), allowance);
    allowance.charge_tree(item);
    list.push(std::move(item));
  }
  node = std::move(Json::object().add(node.key(), std::move(list)));
}

/// {"workgroups": n} folds a grid that may pass 65535 into x and y.
void fold_dispatch(Json& dispatch) {
  const Json count = dispatch.take("workgroups");
  if (count.is_null()) return;
  const std::string text = count.is_string() ? count.string() : count.dump_line();
  // Rows of equal length leave fewer idle workgroups than a full row and a short one would.
  const std::string rows = fmt::format("max(1, ceilDiv({}, 65535))", text);
  dispatch.set("x", Json(fmt::format("ceilDiv({}, {})", text, rows)).placed_at(count.where()));
  dispatch.set("y", Json(rows).placed_at(count.where()));
}

class Lowering {
 public:
  Lowering(const Json& source, const ReadJson& read) {
    result_.manifest = resolve_includes(source, read, allowance_);
    expand_lists(result_.manifest, allowance_);
  }

  Lowered run() && {
    Json& manifest = result_.manifest;
    Shorthands shorthands(manifest, allowance_);
    if (Json doc = manifest.take("doc"); !doc.is_null()) result_.side_file.set("doc", doc);
    const auto tensor_notes = {"doc", "usuallyConstant", "overwritten", "mayShare", "contents"};
    move_notes("inputs", "tensors", tensor_notes);
    move_notes("outputs", "tensors", tensor_notes);
    move_notes("attributes", "attributes", {"doc"});
    lower_guards(manifest);
    if (Json* table = manifest.find("bindings")) {
      for (Json& binding : table->children()) {
        Json when = binding.take("when");
        if (!when.is_null()) table_conditions_.emplace(binding.key(), std::move(when));
      }
    }
    if (Json* variants = manifest.find("variants"); variants != nullptr && variants->is_list()) {
      for (Json& variant : variants->children()) repeat_variant(std::move(variant), shorthands);
      for (Json& variant : variants_) widen_superseded_by(variant);
      variants->children() = std::move(variants_);
    }
    if (!messages_.members().empty()) result_.side_file.set("messages", std::move(messages_));
    if (!scratch_notes_.members().empty()) {
      result_.side_file.set("overwrittenScratch", std::move(scratch_notes_));
    }
    if (!result_.side_file.members().empty()) result_.side_file.set("version", 1);
    return std::move(result_);
  }

 private:
  void move_notes(std::string_view from, std::string_view to,
                  std::initializer_list<const char*> keys) {
    at_most(result_.manifest.members_of(from), kMaxDeclarations, from);
    Json* entries = result_.manifest.find(from);
    if (entries == nullptr) return;
    for (Json& entry : entries->children()) {
      for (const char* key : keys) {
        Json note = entry.take(key);
        if (note.is_null()) continue;
        Json& notes = result_.side_file.ensure(to, Json::object());
        notes.ensure(entry.key(), Json::object()).set(key, std::move(note));
      }
    }
  }

  /// {"check": expression, "message": template} becomes the expression.
  void lower_guards(Json& owner) {
    Json* guards = owner.find("when");
    if (guards == nullptr || !guards->is_list()) return;
    for (Json& guard : guards->children()) {
      if (!guard.is_object()) continue;
      guard.allow_keys("a guard", {"check", "message"});
      const Json check = guard.at("check");
      if (has_message_.insert(check.string()).second) {
        messages_.add(check.string(), guard.at("message"));
      }
      guard = std::move(Json::list().push(check));
    }
  }

  void repeat_variant(Json variant, Shorthands& shorthands) {
    const Json rounds = variant.take("forEach");
    if (rounds.is_null()) {
      shorthands.spell_out_variant(variant);
      expand_variant(std::move(variant));
      return;
    }
    for (const Json& values : rounds.items()) {
      at_most(values.members(), kMaxDeclarations, "forEach values");
      Json copy = allowance_.copy(variant);
      substitute(copy, values, allowance_);
      shorthands.spell_out_variant(copy);
      expand_variant(std::move(copy));
    }
  }

  /// Calls `keep` with the condition of each part that has one, and drops the part on false.
  void filter_parts(Json& owner, const std::function<bool(const Json& when)>& keep) {
    for (const char* key : {"intermediates", "passes", "bindings"}) {
      Json* parts = owner.find(key);
      if (parts == nullptr || !parts->is_list()) continue;
      std::vector<Json> kept;
      for (Json& part : parts->children()) {
        const auto entry =
            part.is_string() ? table_conditions_.find(part.string()) : table_conditions_.end();
        if (entry != table_conditions_.end()) {
          allowance_.charge_tree(entry->second);
          if (!keep(entry->second)) continue;
        }
        if (part.is_object()) {
          if (const Json when = part.take("when"); !when.is_null() && !keep(when)) continue;
          if (Json* dispatch = part.find("dispatch")) fold_dispatch(*dispatch);
          filter_parts(part, keep);
        }
        kept.push_back(std::move(part));
      }
      parts->children() = std::move(kept);
    }
  }

  std::vector<Json> conditions_of(Json variant) {
    std::vector<Json> conditions;
    filter_parts(variant, [&](const Json& when) {
      const std::string expression = Condition(when).expression;
      if (std::ranges::find(conditions, expression, &Json::string) == conditions.end()) {
        conditions.push_back(Json(expression).placed_at(when.where()));
        at_most(conditions, kMaxConditions, "different conditions in one variant");
      }
      return true;
    });
    return conditions;
  }

  /// A pass's binding list is fixed in 2.1, so each combination of conditions is a variant.
  void expand_variant(Json source) {
    lower_guards(source);
    const std::vector<Json> conditions = conditions_of(allowance_.copy(source));
    for (uint32_t holding = 0; holding < (1U << conditions.size()); ++holding) {
      const auto holds = [&](ptrdiff_t position) { return ((holding >> position) & 1) != 0; };
      Json variant = allowance_.copy(source);
      filter_parts(variant, [&](const Json& when) {
        const Condition condition(when);
        const auto found = std::ranges::find(conditions, condition.expression, &Json::string);
        return holds(found - conditions.begin()) != condition.negated;
      });

      // The variant's own guards stay first: a condition may have no value unless they hold.
      std::string id = source.at("id").string();
      for (const Json& when : conditions) {
        const bool on = holds(&when - conditions.data());
        if (on) id += "_" + Condition(when).label();
        const bool one_word = when.string().find(' ') == std::string::npos;
        const std::string negation =
            fmt::format(fmt::runtime(one_word ? "not {}" : "not ({})"), when.string());
        variant.ensure("when", Json::list())
            .push(on ? when : Json(negation).placed_at(when.where()));
      }
      variant.set("id", Json(id).placed_at(source.at("id").where()));
      expansions_[source.at("id").string()].push_back(id);
      note_overwritten_scratch(variant, id);
      variants_.push_back(std::move(variant));
      if (variants_.size() > kMaxVariants) at_most(variants_, kMaxVariants, "variants");
    }
  }

  void note_overwritten_scratch(Json& variant, const std::string& id) {
    Json* scratch = variant.find("intermediates");
    if (scratch == nullptr) return;
    Json names = Json::list();
    for (Json& entry : scratch->children()) {
      const Json flag = entry.take("overwritten");
      if (!flag.is_null() && flag.boolean()) names.push(entry.at("id"));
    }
    if (!names.items().empty()) scratch_notes_.add(id, std::move(names));
  }

  void widen_superseded_by(Json& variant) {
    Json* ids = variant.find("supersededBy");
    if (ids == nullptr) return;
    std::vector<Json> widened;
    for (const Json& id : ids->items()) {
      const auto found = expansions_.find(id.string());
      for (const std::string& name :
           found == expansions_.end() ? std::vector{id.string()} : found->second) {
        widened.push_back(allowance_.copy(Json(name).placed_at(id.where())));
      }
    }
    ids->children() = std::move(widened);
  }

  Allowance allowance_;
  Lowered result_;
  std::unordered_map<std::string, Json> table_conditions_;
  std::unordered_map<std::string, std::vector<std::string>> expansions_;
  std::unordered_set<std::string> has_message_;
  std::vector<Json> variants_;
  Json messages_ = Json::object();
  Json scratch_notes_ = Json::object();
};

}  // namespace

Lowered lower(const Json& source, const ReadJson& read) { return Lowering(source, read).run(); }

}  // namespace wgk::package
