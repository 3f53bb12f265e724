// What expressions of the source form may use and those of 2.1 may not: named functions,
// comprehensions, `all`, `any` and `argmin`. Loading writes each of them out, and folds the
// constants that this brings together, so that little is left for a plan to evaluate.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lang/ast.h"

namespace wgk::lang {

/// The functions and values of one `derive` block so far, inside those of its outer blocks.
class Definitions {
 public:
  /// Makes a derive of an expression, ahead of the one in hand, and gives its name.
  using Hoist = std::function<std::string(std::string expression)>;

  explicit Definitions(Budget& budget) : budget_(budget) {}
  /// A block inside `outer`. Without `sees_values` it has only its functions: that suits an
  /// expression which will be evaluated in a block that may hide the values.
  Definitions(const Definitions& outer, bool sees_values)
      : budget_(outer.budget_), outer_(&outer), sees_outer_values_(sees_values) {}

  /// Whether a derive's key has the form `name(a, b)`.
  static bool is_signature(std::string_view key);
  void add_function(std::string_view signature, std::string_view body);
  void add_value(const std::string& name, std::string expression);
  /// `spell_out`, and then `add_value` of the result, which it need not parse again.
  std::optional<std::string> add_spelled_out(const std::string& name, std::string_view expression,
                                             const Hoist& hoist);

  /// The expression in 2.1, or nothing if it is that already. Without `hoist` it may not use
  /// `argmin`. Throws PackageError.
  std::optional<std::string> spell_out(std::string_view expression, const Hoist& hoist) const;

 private:
  class Expander;

  struct Function {
    std::vector<Name> parameters;
    ExprPtr body;
  };
  struct Derived {
    std::string expression;
    mutable ExprPtr parsed;  // On first use: most values are never looked at.
  };

  ExprPtr parse(std::string_view expression) const;
  /// Null if it uses no shorthand.
  ExprPtr expanded(std::string_view expression, const Hoist& hoist) const;
  bool may_use_shorthand(std::string_view expression) const;
  const Function* function(const std::string& name) const;
  const Expr* value(const std::string& name) const;

  Budget& budget_;
  const Definitions* outer_ = nullptr;
  bool sees_outer_values_ = true;
  std::unordered_map<std::string, Function> functions_;
  std::unordered_map<std::string, Derived> values_;
};

}  // namespace wgk::lang
