// A manifest expression: parsed once, evaluated for every plan.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lang/scope.h"
#include "lang/value.h"

namespace wgk::lang {

struct Expr;

/// Immutable and cheap to copy; several threads may evaluate one at once.
class Expression {
 public:
  /// Throws PackageError for bad syntax, an unknown filter or test, and a wrong number of
  /// arguments.
  static Expression parse(std::string source);
  static Expression literal(Value value);

  /// Throws EvalError, also for a name that the scope lacks.
  Value evaluate(const Scope& scope) const;

  const std::string& source() const;

  /// The bare names that it reads in any branch, apart from operands of `is defined` and
  /// `is undefined`, and from names that are only called.
  std::vector<std::string> variables() const;
  /// The names that it calls which are not built in, so that the scope must supply them.
  std::vector<std::string> foreign_functions() const;

  // Taking an expression apart, to say why it is false.

  /// The name, if the expression is just that. Else null.
  const Name* bare_name() const;
  /// The operands of a chain of `and`, in order and with brackets flattened. Else just itself.
  std::vector<Expression> conjuncts() const;
  /// The largest parts that are not literals or operators, each once: the names, member chains
  /// and calls whose values explain the result. For `dim(s.x, 0) % 4 == n`: `dim(s.x, 0)`, `n`.
  std::vector<Expression> operands() const;

 private:
  Expression part(const Expr& node) const;

  std::shared_ptr<const Expr> root_;
  std::shared_ptr<const std::string> source_;
  size_t offset_ = 0;  // Of `source_` in the text that was parsed, from which nodes count.
};

}  // namespace wgk::lang
