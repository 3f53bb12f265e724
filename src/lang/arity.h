// The number of arguments of built-in functions, filters and tests, checked as they are parsed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lang/ast.h"
#include "lang/errors.h"

namespace wgk::lang {

/// "dim takes 2 arguments, got 1"
std::string count_message(std::string_view name, size_t least, size_t most, size_t given);

/// For a call, a filter or a test. Nothing if only evaluation can tell, as with `*list`.
std::optional<SyntaxError> argument_count_error(const Expr& node);

void check_argument_count(const Expr& node);

}  // namespace wgk::lang
