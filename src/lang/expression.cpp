#include "lang/expression.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/fail.h"
#include "lang/errors.h"
#include "lang/evaluate.h"
#include "lang/parser.h"

namespace wgk::lang {
namespace {

class ManifestEvaluator final : public Evaluator {
 public:
  explicit ManifestEvaluator(const Scope& scope) : Evaluator(scope.budget()), scope_(scope) {}

 private:
  const Value& variable(const Expr& node) override {
    if (const Value* value = find(node)) return *value;
    if (!node.may_be_missing) fail<EvalError>("unknown name '{}'", node.name.text);
    return undefined_;
  }

  const Value* callee(const Expr& node) override { return node.routine ? nullptr : find(node); }

  const Value* find(const Expr& node) {
    budget().spend_on_text(node.name.text.size());
    Found& found = found_[node.name.hash % found_.size()];
    if (found.name == nullptr || *found.name != node.name) {
      found = {&node.name, scope_.find(node.name)};
    }
    return found.value;
  }

  struct Found {
    const Name* name = nullptr;
    const Value* value = nullptr;
  };

  const Scope& scope_;
  // A written-out comprehension reads a few names many times, and each search passes several
  // scopes.
  std::array<Found, 16> found_;
  const Value undefined_;
};

/// Visits nodes in the order of the source, and their children if `visit` returns true.
template <class Visit>
void walk_nodes(const Expr& node, const Visit& visit) {
  if (!visit(node)) return;
  for (const ExprPtr& child : node.children) walk_nodes(*child, visit);
}

template <class Wanted>
std::vector<std::string> distinct_names(const Expr& root, Wanted wanted) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  walk_nodes(root, [&](const Expr& node) {
    if (wanted(node) && seen.insert(node.name.text).second) names.push_back(node.name.text);
    return true;
  });
  return names;
}

bool is_operand(const Expr& node) {
  switch (node.kind) {
    case Expr::Kind::Variable:
    case Expr::Kind::Member:
    case Expr::Kind::Index:
    case Expr::Kind::Slice:
    case Expr::Kind::CallName:
    case Expr::Kind::CallValue:
      return true;
    case Expr::Kind::Apply:  // A filter is like a call, and a test like an operator.
      return (node.routine->flags & Routine::kFilter) != 0;
    default:
      return false;
  }
}

}  // namespace

Expression Expression::parse(std::string source) {
  Expression result;
  result.root_ = parse_expression(source, Dialect::Manifest);
  result.source_ = std::make_shared<const std::string>(std::move(source));
  return result;
}

Expression Expression::literal(Value value) {
  Expression result;
  result.source_ = std::make_shared<const std::string>(value.describe());
  auto node = std::make_shared<Expr>();
  node->value = std::move(value);
  result.root_ = std::move(node);
  return result;
}

Value Expression::evaluate(const Scope& scope) const {
  // A level of its own stands for the frames of the scope that may have called this.
  const Budget::Level level(scope.budget());
  Value result = ManifestEvaluator(scope).evaluate(*root_);
  // Pays for the caller's walk over it.
  if (result.identity()) scope.budget().spend(result.weight());
  return result;
}

const std::string& Expression::source() const { return *source_; }

std::vector<std::string> Expression::variables() const {
  return distinct_names(*root_, [](const Expr& node) {
    return node.kind == Expr::Kind::Variable && !node.may_be_missing;
  });
}

std::vector<std::string> Expression::foreign_functions() const {
  return distinct_names(
      *root_, [](const Expr& node) { return node.kind == Expr::Kind::CallName && !node.routine; });
}

const Name* Expression::bare_name() const {
  return root_->kind == Expr::Kind::Variable ? &root_->name : nullptr;
}

Expression Expression::part(const Expr& node) const {
  Expression result;
  result.root_ = std::shared_ptr<const Expr>(root_, &node);
  result.source_ =
      std::make_shared<const std::string>(*source_, node.begin - offset_, node.end - node.begin);
  result.offset_ = node.begin;
  return result;
}

std::vector<Expression> Expression::conjuncts() const {
  if (root_->kind != Expr::Kind::And) return {*this};
  std::vector<Expression> parts;
  walk_nodes(*root_, [&](const Expr& node) {
    if (node.kind != Expr::Kind::And) parts.push_back(part(node));
    return node.kind == Expr::Kind::And;
  });
  return parts;
}

std::vector<Expression> Expression::operands() const {
  std::vector<Expression> parts;
  std::set<std::string> seen;
  walk_nodes(*root_, [&](const Expr& node) {
    if (!is_operand(node)) return true;
    Expression operand = part(node);
    if (seen.insert(operand.source()).second) parts.push_back(std::move(operand));
    return false;
  });
  return parts;
}

}  // namespace wgk::lang
