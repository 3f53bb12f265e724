#include "lang/operators.h"

#include <algorithm>

#include "base/fail.h"
#include "lang/characters.h"
#include "lang/errors.h"
#include "lang/numbers.h"
#include "lang/print.h"
#include "lang/routine.h"

namespace wgk::lang {
namespace {

std::string_view symbol_of(Operator op) { return kOperatorSymbols[static_cast<size_t>(op)]; }

[[noreturn]] void refuse_operands(Operator op, const Value& left, const Value& right) {
  fail<EvalError>("cannot apply '{}' to {} and {}", symbol_of(op), left.describe(),
                  right.describe());
}

bool is_number_like(const Value& value) { return value.is_number() || value.is_boolean(); }

double number_like(const Value& value) {
  return value.is_number() ? value.as_number() : value.is_true() ? 1 : 0;
}

bool loosely_equal(const Value& a, const Value& b, Budget& budget) {
  if (a.kind() == b.kind() || a.is_nothing() || b.is_nothing()) return strictly_equal(a, b, budget);
  if (is_number_like(a) && is_number_like(b)) return number_like(a) == number_like(b);
  if (a.kind() < b.kind()) return loosely_equal(b, a, budget);
  // Now `a` is the more complex one, and is converted toward `b`.
  if (a.is_list()) return loosely_equal(make_string(joined_text(a, budget), budget), b, budget);
  if (!a.is_string()) return false;
  budget.spend(kStepsPerAllocation + a.weight());
  return whole_number(a.as_string()) == number_like(b);
}

bool has_member(Operator op, const Value& item, const Value& container, Budget& budget) {
  if (container.is_undefined()) return false;
  if (container.is_list() && !item.is_nothing()) {
    return std::ranges::any_of(container.as_list(), [&](const Value& candidate) {
      budget.spend(1);
      return strictly_equal(item, candidate, budget);
    });
  }
  if (item.is_string() && container.is_string()) {
    return find_text(container.as_string(), item.as_string(), 0, budget) != std::string::npos;
  }
  if (!item.is_string() || !container.is_object()) refuse_operands(op, item, container);
  budget.spend(item.weight());
  return container.find(item.as_string()) != nullptr;
}

void concatenate_text(Value& left, const Value& right, Budget& budget) {
  if (!left.is_string()) {
    left = make_string(joined_text(left, budget), budget);
  } else if (left.is_shared()) {
    left = make_string(left.as_text(), budget);
  }
  const uint64_t before = left.as_text().weight();
  if (right.is_string()) {
    left.append(right.as_text());
  } else {
    left.append(Text(joined_text(right, budget)));
  }
  budget.spend(left.as_text().weight() - before);
}

void concatenate_lists(Value& left, const List& right, Budget& budget) {
  if (left.is_shared()) {
    List items;
    items.reserve(left.as_list().size() + right.size());
    items = left.as_list();
    left = make_list(std::move(items), budget);
  }
  budget.spend(right.size() * kStepsPerItem);
  left.append(right);
}

Value raise_to_power(const Value& base, const Value& exponent) {
  if (!is_number_like(base) || !is_number_like(exponent)) {
    refuse_operands(Operator::Power, base, exponent);
  }
  const double result = power(number_like(base), number_like(exponent));
  if (!std::isfinite(result)) {
    fail<EvalError>("{} ** {} is not a finite number", base.describe(), exponent.describe());
  }
  const bool is_float = base.kind() == Value::Kind::Float ||
                        exponent.kind() == Value::Kind::Float || number_like(exponent) < 0;
  return is_float ? Value::floating(result) : Value::integer(result);
}

/// False if the operator has no special rule for two numbers.
bool apply_to_numbers(Operator op, Value& left, const Value& right, Budget& budget) {
  const double a = left.as_number();
  const double b = right.as_number();
  const auto truth = [&](bool result) {
    left = Value::boolean(result);
    return true;
  };
  const auto amount = [&](double result) {
    const bool is_float = left.kind() == Value::Kind::Float || right.kind() == Value::Kind::Float;
    left = is_float || op == Operator::Divide ? Value::floating(result) : Value::integer(result);
    return true;
  };
  switch (op) {
    case Operator::Equal:
      return truth(a == b);
    case Operator::NotEqual:
      return truth(a != b);
    case Operator::Less:
      return truth(a < b);
    case Operator::LessEqual:
      return truth(a <= b);
    case Operator::Greater:
      return truth(a > b);
    case Operator::GreaterEqual:
      return truth(a >= b);
    case Operator::Add:
      return amount(a + b);
    case Operator::Subtract:
      return amount(a - b);
    case Operator::Multiply:
      return amount(a * b);
    case Operator::Divide:
      return amount(a / b);
    case Operator::FloorDivide:
      return amount(std::floor(a / b));
    case Operator::Remainder:
      return amount(modulo(a, b, budget));
    default:
      return false;
  }
}

void apply_to_others(Operator op, Value& left, const Value& right, Budget& budget) {
  const bool joins_lists = op == Operator::Add && left.is_list() && right.is_list();
  if (joins_lists) return concatenate_lists(left, right.as_list(), budget);
  if (left.is_symbolic() || right.is_symbolic()) {
    left = Value::symbol();
    return;
  }
  switch (op) {
    case Operator::Equal:
    case Operator::NotEqual:
      left = Value::boolean(loosely_equal(left, right, budget) == (op == Operator::Equal));
      return;
    case Operator::In:
    case Operator::NotIn:
      left = Value::boolean(has_member(op, left, right, budget) == (op == Operator::In));
      return;
    case Operator::Power:
      left = raise_to_power(left, right);
      return;
    case Operator::Concatenate:
      if (left.kind() == Value::Kind::None || right.kind() == Value::Kind::None) break;
      return concatenate_text(left, right, budget);
    case Operator::Add:
      if (left.is_nothing() || right.is_nothing()) break;
      if (left.is_string() || right.is_string()) return concatenate_text(left, right, budget);
      break;
    default:
      break;
  }
  refuse_operands(op, left, right);
}

}  // namespace

void apply_operator(Operator op, Value& left, const Value& right, Budget& budget) {
  if (left.is_number() && right.is_number() && apply_to_numbers(op, left, right, budget)) return;
  apply_to_others(op, left, right, budget);
}

Value apply_sign(Operator sign, const Value& operand) {
  if (operand.is_symbol()) return Value::symbol();
  if (!is_number_like(operand)) {
    fail<EvalError>("cannot apply '{}' to {}", symbol_of(sign), operand.describe());
  }
  const double result = sign == Operator::Subtract ? -number_like(operand) : number_like(operand);
  return operand.kind() == Value::Kind::Float ? Value::floating(result) : Value::integer(result);
}

bool strictly_equal(const Value& a, const Value& b, Budget& budget) {
  if (a.is_number() && b.is_number()) return a.as_number() == b.as_number();
  if (a.kind() != b.kind()) return a.is_nothing() && b.is_nothing();
  if (!a.is_string()) return a.identity() == b.identity() && a.is_true() == b.is_true();
  budget.spend_on_text(std::min(a.as_string().size(), b.as_string().size()));
  return a.as_string() == b.as_string();
}

}  // namespace wgk::lang
