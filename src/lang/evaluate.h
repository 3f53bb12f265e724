// Expressions to values. Manifests and templates differ only in how they find a name.
#pragma once

#include <optional>

#include "lang/ast.h"

namespace wgk::lang {

class Evaluator {
 public:
  explicit Evaluator(Budget& budget) : budget_(budget) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  Value evaluate(const Expr& node);

 protected:
  ~Evaluator() = default;

  /// The value of a Variable. It need only last until something else is evaluated.
  virtual const Value& variable(const Expr& node) = 0;
  /// What a CallName's name stands for, or null. A function wins over the built-in.
  virtual const Value* callee(const Expr& node) = 0;
  /// Takes in the result of a function that is not built in.
  virtual Value adopt(Value value) { return value; }

  Budget& budget() const { return budget_; }

 private:
  /// Like `evaluate`, but without a copy where the value exists already. The result lasts until
  /// something else is evaluated or `holder` changes.
  const Value& borrow(const Expr& node, Value& holder);
  const Value& borrow_member(const Expr& node, Value& holder);
  /// Unset if that hangs on a symbol.
  std::optional<bool> holds(const Expr& condition);

  Value list(const Expr& node);
  Value object(const Expr& node);
  Value index(const Expr& node);
  Value slice(const Expr& node);
  Value sign(const Expr& node);
  Value chain(const Expr& node);
  Value logical(const Expr& node);
  Value conditional(const Expr& node);
  Value call_name(const Expr& node);
  Value call_value(const Expr& node);
  Value call_routine(const Expr& node);
  Value call_routine_with_any_arguments(const Expr& node);
  Value call_function(const Value& function, const Expr& node, size_t first_argument);
  void gather(const Expr& node, size_t first, Arguments& arguments);

  Budget& budget_;
};

}  // namespace wgk::lang
