#include "plan/guards.h"

#include "base/fail.h"
#include "base/text.h"

namespace wgk::plan {
namespace {

std::string first_false_clause(const lang::Expression& expression, const lang::Scope& scope,
                               const Frame::View& derives, size_t depth) {
  constexpr size_t kDeepest = 32;
  scope.budget().spend(expression.source().size());  // For taking it apart.
  const auto clauses = expression.conjuncts();
  for (const lang::Expression& clause : clauses) {
    const lang::Value value = clause.evaluate(scope);
    if (&clause != &clauses.back() && value.truthy()) continue;
    const lang::Name* name = clause.bare_name();
    const auto definition = name != nullptr ? derives.definition(*name) : std::nullopt;
    if (definition && definition->first->expression() != nullptr && depth < kDeepest) {
      const auto& [formula, view] = *definition;
      return name->text + ": " + first_false_clause(*formula->expression(), view, view, depth + 1);
    }
    if (value.is_boolean()) return with_values(clause, scope) + " is false";
    return fmt::format("{} is {}, not true", clause.source(), value.describe());
  }
  return {};
}

std::string message_hint(const package::Guard& guard, const lang::Scope& scope) {
  try {
    return guard.message ? "\n  had it been false: " + guard.message->render(scope) : "";
  } catch (const PackageError&) {
    return {};
  }
}

}  // namespace

bool holds(const package::Guard& guard, const lang::Scope& scope) {
  try {
    if (!guard.unknown_name.empty()) return false;
    const lang::Value value = guard.condition.evaluate(scope);
    return value.is_true() || value.is_symbol();
  } catch (const lang::EvalError&) {
    scope.budget().spend(lang::kStepsPerError);
    return false;
  }
}

std::string with_values(const lang::Expression& expression, const lang::Scope& scope) {
  std::vector<std::string> values;
  for (const lang::Expression& operand : expression.operands()) {
    if (operand.source() == expression.source()) continue;
    try {
      values.push_back(operand.source() + " = " + operand.evaluate(scope).describe());
    } catch (const lang::EvalError&) {
      continue;  // It stands in a branch that was not taken.
    }
  }
  if (values.empty()) return expression.source();
  return fmt::format("{} ({})", expression.source(), list_text(values));
}

std::string why_not(const package::Guard& guard, const lang::Scope& scope, const Frame& top) {
  if (!guard.unknown_name.empty()) {
    return fmt::format("{}: unknown name {}", guard.condition.where().text(),
                       json_quote(guard.unknown_name));
  }
  const lang::Expression& condition = *guard.condition.expression();
  try {
    guard.condition.evaluate(scope);
    if (guard.message) return guard.message->render(scope);
    return first_false_clause(condition, scope, top.view(), 0);
  } catch (const PackageError& error) {
    // The fault may be the caller's, which the message explains, or the author's.
    return fmt::format("{} cannot be evaluated: {}{}", with_values(condition, scope), error.what(),
                       message_hint(guard, scope));
  }
}

}  // namespace wgk::plan
