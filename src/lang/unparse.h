// A syntax tree back to text that parses to the same values.
#pragma once

#include <string>

#include "lang/ast.h"

namespace wgk::lang {

/// Whether a literal can spell the value. None spells undefined, a function, NaN or an infinity.
bool has_literal(const Value& value);

std::string literal_text(const Value& value);

/// With no more brackets than it needs. Pays for the text.
std::string unparse(const Expr& root, Budget& budget);

}  // namespace wgk::lang
