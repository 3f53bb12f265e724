#include "lang/fold.h"

#include <algorithm>

#include "lang/errors.h"
#include "lang/evaluate.h"
#include "lang/unparse.h"

namespace wgk::lang {
namespace {

constexpr uint64_t kStepsPerNode = 16;

/// For nodes whose children are all literals, which read no name.
class ConstantEvaluator final : public Evaluator {
 public:
  using Evaluator::Evaluator;

 private:
  const Value& variable(const Expr& node) override { return node.value; }
  const Value* callee(const Expr& /*node*/) override { return nullptr; }
};

bool is_constant(const ExprPtr& node) { return node->kind == Expr::Kind::Literal; }

/// Null if it fails, or gives what no literal can spell.
ExprPtr evaluated_node(const Expr& node, Budget& budget) {
  try {
    Value value = ConstantEvaluator(budget).evaluate(node);
    budget.spend(value.weight());
    if (has_literal(value)) return literal_node(std::move(value), budget);
  } catch (const EvalError&) {
    budget.spend(kStepsPerError);
  }
  return nullptr;
}

/// In `2 * 8 * n`, the `2 * 8`.
void fold_start_of_chain(Expr& chain, Budget& budget) {
  const ptrdiff_t count =
      std::ranges::find_if_not(chain.children, is_constant) - chain.children.begin();
  if (count < 2) return;
  const ExprPtr start = without_children(chain, budget);
  start->operators.resize(static_cast<size_t>(count) - 1);
  for (size_t i = 0; i <= start->operators.size(); ++i) {
    start->children.push_back(copy_of(chain.child(i), budget));
  }
  if (ExprPtr constant = evaluated_node(*start, budget)) {
    chain.children.erase(chain.children.begin() + 1, chain.children.begin() + count);
    chain.operators.erase(chain.operators.begin(), chain.operators.begin() + count - 1);
    chain.children[0] = std::move(constant);
  }
}

/// A constant either settles an `and` or an `or`, or has no say unless it comes last.
void drop_settled_operands(Expr& node) {
  std::vector<ExprPtr> kept;
  for (ExprPtr& operand : node.children) {
    const bool constant = is_constant(operand);
    const bool settles = constant && operand->value.truthy() == (node.kind == Expr::Kind::Or);
    if (constant && !settles && &operand != &node.children.back()) continue;
    kept.push_back(std::move(operand));
    if (settles) break;
  }
  node.children = std::move(kept);
}

void drop_settled_branches(Expr& node) {
  std::vector<ExprPtr> kept;
  std::vector<ExprPtr>& parts = node.children;
  for (size_t i = 0; i < parts.size(); i += 2) {
    const bool is_else = i + 1 == parts.size();
    const bool constant = !is_else && is_constant(parts[i + 1]);
    const bool taken = is_else || (constant && parts[i + 1]->value.truthy());
    // With no `else`, the last branch stays: no literal spells the undefined that it gives.
    if (constant && !taken && i + 2 < parts.size()) continue;
    kept.push_back(std::move(parts[i]));
    if (taken) break;
    kept.push_back(std::move(parts[i + 1]));
  }
  parts = std::move(kept);
}

}  // namespace

ExprPtr literal_node(Value value, Budget& budget) {
  budget.spend(kStepsPerNode);
  auto node = std::make_unique<Expr>();
  node->value = std::move(value);
  return node;
}

ExprPtr without_children(const Expr& node, Budget& budget) {
  budget.spend_on_text(node.name.text.size() + node.operators.size());
  ExprPtr copy = literal_node(node.value, budget);
  copy->kind = node.kind;
  copy->has_special_arguments = node.has_special_arguments;
  copy->children.reserve(node.children.size());
  copy->operators = node.operators;
  copy->routine = node.routine;
  if (!node.name.text.empty()) copy->name = node.name;
  return copy;
}

ExprPtr copy_of(const Expr& node, Budget& budget) {
  const Budget::Level level(budget);
  ExprPtr copy = without_children(node, budget);
  for (const ExprPtr& child : node.children) copy->children.push_back(copy_of(*child, budget));
  return copy;
}

ExprPtr folded(ExprPtr node, Budget& budget) {
  const Expr::Kind kind = node->kind;
  if (kind == Expr::Kind::Literal || kind >= Expr::Kind::Keyword) return node;
  if (kind == Expr::Kind::And || kind == Expr::Kind::Or || kind == Expr::Kind::Conditional) {
    kind == Expr::Kind::Conditional ? drop_settled_branches(*node) : drop_settled_operands(*node);
    return node->children.size() == 1 ? std::move(node->children[0]) : std::move(node);
  }
  if (std::ranges::all_of(node->children, is_constant)) {
    if (ExprPtr constant = evaluated_node(*node, budget)) return constant;
  } else if (kind == Expr::Kind::Chain) {
    fold_start_of_chain(*node, budget);
  }
  return node;
}

}  // namespace wgk::lang
