// Evaluating guards, and saying why one is false.
#pragma once

#include <string>

#include "plan/frame.h"

namespace wgk::plan {

/// Exactly `true`, or a symbol, which may yet be. Any other value, or an evaluation error, is not.
bool holds(const package::Guard& guard, const lang::Scope& scope);

/// The guard's own message if it has one. Else its first false clause, followed through the
/// derives that it names, with the values in that clause.
std::string why_not(const package::Guard& guard, const lang::Scope& scope, const Frame& top);

/// `expression` with the values in it: "n % 4 == 0 (n = 6)".
std::string with_values(const lang::Expression& expression, const lang::Scope& scope);

}  // namespace wgk::plan
