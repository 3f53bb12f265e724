#include "lang/shorthand.h"

#include <algorithm>

#include "base/fail.h"
#include "lang/arity.h"
#include "lang/characters.h"
#include "lang/fold.h"
#include "lang/parser.h"
#include "lang/unparse.h"

namespace wgk::lang {
namespace {

constexpr size_t kMaxParameters = 16;
constexpr uint64_t kStepsPerParsedByte = 8;

bool is_reduction(std::string_view name) {
  return name == "all" || name == "any" || name == "argmin";
}

}  // namespace

/// Copies a syntax tree, with each shorthand written out.
class Definitions::Expander {
 public:
  Expander(const Definitions& place, const Hoist& hoist)
      : place_(place), budget_(place.budget_), hoist_(hoist) {}

  /// A parameter, or the variable of a comprehension, with what it stands for.
  struct Local {
    const Name* name;
    const Expr* value;
    const Local* outer;
  };

  bool met_shorthand() const { return met_shorthand_; }

  ExprPtr expand(const Expr& node, const Local* locals) {
    const Budget::Level level(budget_);
    if (node.kind == Expr::Kind::Variable) return variable(node, locals);
    if (node.kind == Expr::Kind::Comprehension) return comprehension(node, locals);
    ExprPtr result = without_children(node, budget_);
    for (const ExprPtr& child : node.children) result->children.push_back(expand(*child, locals));
    const bool is_foreign = node.kind == Expr::Kind::CallName && node.routine == nullptr;
    return is_foreign ? call(std::move(result)) : folded(std::move(result), budget_);
  }

 private:
  ExprPtr variable(const Expr& node, const Local* locals) {
    for (; locals != nullptr; locals = locals->outer) {
      if (*locals->name == node.name) return copy_of(*locals->value, budget_);
    }
    const Expr* value = place_.value(node.name.text);
    if (value == nullptr || value->kind != Expr::Kind::Literal) return copy_of(node, budget_);
    budget_.spend(value->value.weight());
    return literal_node(value->value.retagged(), budget_);
  }

  ExprPtr comprehension(const Expr& node, const Local* locals) {
    met_shorthand_ = true;
    std::vector<ExprPtr> results;
    for (const ExprPtr& item : items_of(expand(node.child(1), locals), "a comprehension")) {
      const Local local{&node.name, item.get(), locals};
      results.push_back(expand(node.child(0), &local));
    }
    return joined(Expr::Kind::List, std::move(results));
  }

  /// Its arguments are expanded already.
  ExprPtr call(ExprPtr node) {
    const std::string& name = node->name.text;
    if (name == "range") {
      node->routine = find_function(name);
      return folded(std::move(node), budget_);
    }
    const Function* function = place_.function(name);
    if (function == nullptr && !is_reduction(name)) return node;
    met_shorthand_ = true;
    const size_t count = function != nullptr ? function->parameters.size() : 1;
    if (node->has_special_arguments) fail<PackageError>("{} takes only plain arguments", name);
    if (node->children.size() != count) {
      throw PackageError(count_message(name, count, count, node->children.size()));
    }
    if (function == nullptr) return reduction(name, std::move(node->children[0]));
    std::vector<Local> arguments(count);
    const Local* last = nullptr;
    for (size_t i = 0; i < count; ++i) {
      arguments[i] = {&function->parameters[i], node->children[i].get(), last};
      last = &arguments[i];
    }
    return expand(*function->body, last);
  }

  ExprPtr reduction(const std::string& name, ExprPtr list) {
    if (name == "argmin") return argmin(std::move(list));
    std::vector<ExprPtr> items = items_of(std::move(list), name);
    if (items.empty()) return literal_node(Value::boolean(name == "all"), budget_);
    return joined(name == "all" ? Expr::Kind::And : Expr::Kind::Or, std::move(items));
  }

  /// 2.1 has no local names, so the list and its least item become derives, to be evaluated once.
  ExprPtr argmin(ExprPtr list) {
    if (!hoist_) fail<PackageError>("argmin can be used only in a derive");
    const std::string text = unparse(*list, budget_);
    const bool is_named = list->kind == Expr::Kind::Variable;
    const size_t count = items_of(std::move(list), "argmin").size();
    if (count == 0) fail<PackageError>("argmin needs at least one item");
    const std::string items = is_named ? text : hoist_(text);
    const std::string least = hoist_(fmt::format("min(*{})", items));
    std::string search;
    for (size_t i = 0; i + 1 < count; ++i) {
      budget_.spend(items.size() + least.size());
      search += fmt::format("{0} if {1}[{0}] == {2} else ", i, items, least);
    }
    return place_.parse(search + std::to_string(count - 1));
  }

  std::vector<ExprPtr> items_of(ExprPtr list, std::string_view user) {
    if (list->kind == Expr::Kind::List) return std::move(list->children);
    std::vector<ExprPtr> items;
    if (list->value.is_list()) {
      for (const Value& item : list->value.as_list()) items.push_back(literal_node(item, budget_));
      return items;
    }
    const bool is_named = list->kind == Expr::Kind::Variable;
    const Expr* value = is_named ? place_.value(list->name.text) : nullptr;
    if (value == nullptr || value->kind != Expr::Kind::List) {
      fail<PackageError>("{} needs a list whose length the manifest fixes, got `{}`", user,
                         shortened(unparse(*list, budget_), 60));
    }
    for (size_t i = 0; i < value->children.size(); ++i) {
      std::vector<ExprPtr> parts;
      parts.push_back(copy_of(*list, budget_));
      parts.push_back(literal_node(Value::integer(static_cast<double>(i)), budget_));
      items.push_back(joined(Expr::Kind::Index, std::move(parts)));
    }
    return items;
  }

  ExprPtr joined(Expr::Kind kind, std::vector<ExprPtr> children) {
    ExprPtr node = literal_node({}, budget_);
    node->kind = kind;
    node->children = std::move(children);
    return folded(std::move(node), budget_);
  }

  const Definitions& place_;
  Budget& budget_;
  const Hoist& hoist_;
  bool met_shorthand_ = false;
};

bool Definitions::is_signature(std::string_view key) {
  const size_t name_end = skip(key, 0, is_word);
  return name_end > 0 && key.substr(name_end).starts_with('(') && key.ends_with(')');
}

void Definitions::add_function(std::string_view signature, std::string_view body) {
  const std::string name(signature.substr(0, signature.find('(')));
  if (find_function(name) != nullptr || is_reduction(name)) {
    fail<PackageError>("{} is a built-in function", name);
  }
  const ExprPtr head = parse(signature);
  Function function{{}, parse(body)};
  for (const ExprPtr& parameter : head->children) {
    if (head->kind != Expr::Kind::CallName || parameter->kind != Expr::Kind::Variable ||
        std::ranges::find(function.parameters, parameter->name) != function.parameters.end()) {
      fail<PackageError>("the parameters of {} must be different names", name);
    }
    if (function.parameters.size() == kMaxParameters) exceeded("parameters", kMaxParameters);
    function.parameters.push_back(parameter->name);
  }
  functions_.insert_or_assign(name, std::move(function));
}

void Definitions::add_value(const std::string& name, std::string expression) {
  values_.insert_or_assign(name, Derived{std::move(expression), nullptr});
}

std::optional<std::string> Definitions::spell_out(std::string_view expression,
                                                  const Hoist& hoist) const {
  const ExprPtr tree = expanded(expression, hoist);
  return tree ? std::optional(unparse(*tree, budget_)) : std::nullopt;
}

std::optional<std::string> Definitions::add_spelled_out(const std::string& name,
                                                        std::string_view expression,
                                                        const Hoist& hoist) {
  ExprPtr tree = expanded(expression, hoist);
  auto text = tree ? std::optional(unparse(*tree, budget_)) : std::nullopt;
  values_.insert_or_assign(name, Derived{std::string(expression), std::move(tree)});
  return text;
}

ExprPtr Definitions::expanded(std::string_view expression, const Hoist& hoist) const {
  if (!may_use_shorthand(expression)) return nullptr;
  Expander expander(*this, hoist);
  ExprPtr tree = expander.expand(*parse(expression), nullptr);
  return expander.met_shorthand() ? std::move(tree) : nullptr;
}

ExprPtr Definitions::parse(std::string_view expression) const {
  budget_.spend(expression.size() * kStepsPerParsedByte);
  return parse_expression(expression, Dialect::Source);
}

// Most expressions use none, and a look at their words costs much less than parsing them.
bool Definitions::may_use_shorthand(std::string_view expression) const {
  for (size_t at = 0; at < expression.size();) {
    const size_t end = skip(expression, at, is_word);
    const std::string_view word = expression.substr(at, end - at);
    const bool is_called =
        !word.empty() && expression.substr(skip(expression, end, is_space)).starts_with('(');
    if (word == "for") return true;
    if (is_called && (is_reduction(word) || function(std::string(word)) != nullptr)) return true;
    at = end + 1;
  }
  return false;
}

const Definitions::Function* Definitions::function(const std::string& name) const {
  const auto found = functions_.find(name);
  if (found != functions_.end()) return &found->second;
  return outer_ != nullptr ? outer_->function(name) : nullptr;
}

const Expr* Definitions::value(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) {
    return outer_ != nullptr && sees_outer_values_ ? outer_->value(name) : nullptr;
  }
  const Derived& derived = found->second;
  if (!derived.parsed) derived.parsed = parse(derived.expression);
  return derived.parsed.get();
}

}  // namespace wgk::lang
