// A value that a manifest computes, and blocks of named ones.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/json.h"
#include "lang/errors.h"
#include "lang/expression.h"
#include "package/allowance.h"

namespace wgk::package {

struct ParsedExpression {
  lang::Expression expression;
  std::vector<lang::Name> variables;
};

/// Expanded variants repeat their expressions, so each text is parsed once.
struct ParsedExpressions {
  std::unordered_map<std::string, std::shared_ptr<const ParsedExpression>> by_text;
  Allowance allowance;
  std::string_view own_function;  ///< One more that this kind of file may call.
};

/// A string is an expression; a number, boolean or null stands for itself; a list or an object is
/// evaluated part by part.
class Formula {
 public:
  Formula(const Json& json, ParsedExpressions& parsed);

  /// Throws lang::EvalError, naming the file and line of the innermost formula that failed.
  lang::Value evaluate(const lang::Scope& scope) const;

  /// Null for a list or an object.
  const lang::Expression* expression() const { return parsed_ ? &parsed_->expression : nullptr; }
  /// The names that the expression reads. Empty for a list or an object.
  std::span<const lang::Name> variables() const {
    return parsed_ ? parsed_->variables : std::span<const lang::Name>();
  }
  const std::vector<Formula>& parts() const { return parts_; }
  const Location& where() const { return where_; }

 private:
  std::shared_ptr<const ParsedExpression> parsed_;
  std::vector<Formula> parts_;
  std::optional<std::vector<std::string>> keys_;  // Set for an object.
  Location where_;
};

/// A `derive` block. An entry sees those before it, and outer blocks.
struct Derives {
  std::vector<Formula> entries;
  std::unordered_map<lang::Name, size_t, lang::Name::Hash> positions;
};

}  // namespace wgk::package
