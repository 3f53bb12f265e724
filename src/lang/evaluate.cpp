#include "lang/evaluate.h"

#include <array>
#include <set>

#include "base/fail.h"
#include "lang/access.h"
#include "lang/characters.h"
#include "lang/errors.h"

namespace wgk::lang {
namespace {

constexpr size_t kMostStackArguments = 5;

[[noreturn]] void refuse_value(std::string_view rule, const Value& value) {
  fail<EvalError>("{}, got {}", rule, value.describe());
}

[[noreturn]] void refuse_call(const Expr& named, const Value& value) {
  if (named.name.text.empty()) refuse_value("only a function can be called", value);
  fail<EvalError>("cannot call '{}', which is {}", named.name.text, value.describe());
}

void check_distinct(const Object& keywords) {
  if (keywords.size() < 2) return;
  std::set<std::string_view> seen;
  for (const auto& keyword : keywords) {
    if (!seen.insert(keyword.first).second) {
      fail<EvalError>("two values for the argument '{}'", shortened(keyword.first, 60));
    }
  }
}

}  // namespace

Value Evaluator::evaluate(const Expr& node) {
  budget_.spend(1);
  if (node.kind == Expr::Kind::Literal) return node.value;
  const Budget::Level level(budget_);
  switch (node.kind) {
    case Expr::Kind::Variable:
      return variable(node);
    case Expr::Kind::List:
      return list(node);
    case Expr::Kind::Object:
      return object(node);
    case Expr::Kind::Member: {
      Value holder;
      return borrow_member(node, holder);
    }
    case Expr::Kind::Index:
      return index(node);
    case Expr::Kind::Slice:
      return slice(node);
    case Expr::Kind::Not: {
      const std::optional<bool> operand = holds(node.child(0));
      return operand ? Value::boolean(!*operand) : Value::symbol();
    }
    case Expr::Kind::Sign:
      return sign(node);
    case Expr::Kind::Chain:
      return chain(node);
    case Expr::Kind::And:
    case Expr::Kind::Or:
      return logical(node);
    case Expr::Kind::Conditional:
      return conditional(node);
    case Expr::Kind::Apply:
      return call_routine(node);
    case Expr::Kind::CallName:
      return call_name(node);
    default:  // The special arguments never get here: `gather` takes them apart.
      return call_value(node);
  }
}

const Value& Evaluator::borrow(const Expr& node, Value& holder) {
  if (node.kind == Expr::Kind::Literal) {
    budget_.spend(1);
    return node.value;
  }
  if (node.kind != Expr::Kind::Variable && node.kind != Expr::Kind::Member) {
    return holder = evaluate(node);
  }
  budget_.spend(1);
  const Budget::Level level(budget_);
  return node.kind == Expr::Kind::Variable ? variable(node) : borrow_member(node, holder);
}

const Value& Evaluator::borrow_member(const Expr& node, Value& holder) {
  const Value& owner = borrow(node.child(0), holder);
  budget_.spend(1 + node.name.text.size() / kBytesPerStep);
  if (const Value* own = owner.find(node.name.text)) return *own;
  return holder = member_of(owner, node.name.text, budget_);
}

std::optional<bool> Evaluator::holds(const Expr& condition) {
  Value holder;
  const Value& value = borrow(condition, holder);
  return value.is_symbol() ? std::nullopt : std::optional(value.truthy());
}

Value Evaluator::list(const Expr& node) {
  List items;
  items.reserve(node.children.size());
  for (const ExprPtr& child : node.children) items.push_back(evaluate(*child));
  return make_list(std::move(items), budget_);
}

Value Evaluator::object(const Expr& node) {
  Object members;
  members.reserve(node.children.size() / 2);
  for (size_t i = 0; i < node.children.size(); i += 2) {
    const Value key = evaluate(node.child(i));
    if (!key.is_string()) refuse_value("an object's key must be a string", key);
    budget_.spend(key.weight());
    members.emplace_back(key.as_string(), evaluate(node.child(i + 1)));
  }
  return make_object(std::move(members), budget_);
}

Value Evaluator::index(const Expr& node) {
  const Value owner = evaluate(node.child(0));
  Value holder;
  return item_of(owner, borrow(node.child(1), holder), budget_);
}

Value Evaluator::slice(const Expr& node) {
  std::array<Value, 4> parts;
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = evaluate(node.child(i));
  return slice_of(parts[0], parts[1], parts[2], parts[3], budget_);
}

Value Evaluator::sign(const Expr& node) {
  return apply_sign(node.operators[0], evaluate(node.child(0)));
}

Value Evaluator::chain(const Expr& node) {
  Value result = evaluate(node.child(0));
  Value holder;
  for (size_t i = 0; i < node.operators.size(); ++i) {
    apply_operator(node.operators[i], result, borrow(node.child(i + 1), holder), budget_);
  }
  return result;
}

Value Evaluator::logical(const Expr& node) {
  const bool stops_at = node.kind == Expr::Kind::Or;
  for (size_t i = 0; i + 1 < node.children.size(); ++i) {
    Value operand = evaluate(node.child(i));
    if (operand.is_symbol()) return Value::symbol();
    if (operand.truthy() == stops_at) return operand;
  }
  return evaluate(*node.children.back());
}

Value Evaluator::conditional(const Expr& node) {
  size_t i = 0;
  for (; i + 1 < node.children.size(); i += 2) {
    const std::optional<bool> chosen = holds(node.child(i + 1));
    if (!chosen) return Value::symbol();
    if (*chosen) break;
  }
  return i < node.children.size() ? evaluate(node.child(i)) : Value();
}

Value Evaluator::call_name(const Expr& node) {
  const Value* found = callee(node);
  // A copy, since evaluating the arguments may move the variable.
  if (found && found->is_function()) return call_function(Value(*found), node, 0);
  if (node.routine) return call_routine(node);
  if (found && !found->is_undefined()) refuse_call(node, *found);
  fail<PackageError>("unknown function '{}'", node.name.text);
}

Value Evaluator::call_value(const Expr& node) {
  Value function = evaluate(node.child(0));
  if (function.is_symbol()) return function;
  if (!function.is_function()) refuse_call(node.child(0), function);
  return call_function(function, node, 1);
}

Value Evaluator::call_routine(const Expr& node) {
  const size_t count = node.children.size();
  if (node.has_special_arguments || count > kMostStackArguments) {
    return call_routine_with_any_arguments(node);
  }
  std::array<Value, kMostStackArguments> arguments;
  for (size_t i = 0; i < count; ++i) arguments[i] = evaluate(node.child(i));
  return invoke(*node.routine, std::span<const Value>(arguments.data(), count), budget_);
}

Value Evaluator::call_routine_with_any_arguments(const Expr& node) {
  Arguments arguments;
  gather(node, 0, arguments);
  return invoke(*node.routine, std::move(arguments), budget_);
}

Value Evaluator::call_function(const Value& function, const Expr& node, size_t first_argument) {
  const Callable& callable = function.as_callable();
  Arguments arguments;
  if (callable.method) arguments.positional.push_back(callable.receiver);
  gather(node, first_argument, arguments);
  if (callable.method) return invoke(*callable.method, std::move(arguments), budget_);
  return adopt(callable.function(arguments));
}

void Evaluator::gather(const Expr& node, size_t first, Arguments& arguments) {
  const Budget::Level level(budget_);
  budget_.spend(kStepsPerAllocation + node.children.size() * kStepsPerItem);
  List& positional = arguments.positional;
  positional.reserve(node.children.size());
  const auto add_keyword = [&](const std::string& name, const Value& value) {
    budget_.spend(kStepsPerMember + name.size() / kBytesPerStep);
    arguments.keywords.emplace_back(name, value);
  };
  for (size_t i = first; i < node.children.size(); ++i) {
    const Expr& argument = node.child(i);
    Value value = evaluate(argument.kind >= Expr::Kind::Keyword ? argument.child(0) : argument);
    if (argument.kind == Expr::Kind::Keyword) {
      add_keyword(argument.name.text, value);
    } else if (argument.kind == Expr::Kind::Spread && !value.is_symbol()) {
      if (!value.is_list()) refuse_value("'*' needs a list", value);
      budget_.spend(2 * value.as_list().size() * kStepsPerItem);
      positional.insert(positional.end(), value.as_list().begin(), value.as_list().end());
    } else if (argument.kind == Expr::Kind::SpreadKeywords) {
      if (!value.is_object()) refuse_value("'**' needs an object", value);
      for (const auto& [name, member] : value.as_object()) add_keyword(name, member);
    } else {
      positional.push_back(std::move(value));
    }
  }
  check_distinct(arguments.keywords);
}

}  // namespace wgk::lang
