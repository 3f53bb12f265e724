#include "lang/arity.h"

#include <fmt/core.h>

namespace wgk::lang {
namespace {

/// The planner supplies these, since their results depend on the device.
constexpr Routine kDeviceFunctions[] = {{"f16Ok", 1, 1, nullptr}, {"f16Allowed", 1, 1, nullptr}};

}  // namespace

std::string count_message(std::string_view name, size_t least, size_t most, size_t given) {
  const std::string range =
      least == most ? std::to_string(most) : fmt::format("{} to {}", least, most);
  return fmt::format("{} takes {} argument{}, got {}", name, range, range == "1" ? "" : "s", given);
}

std::optional<SyntaxError> argument_count_error(const Expr& node) {
  const Routine* routine =
      node.routine != nullptr ? node.routine : find_routine(kDeviceFunctions, node.name.text);
  if (routine == nullptr) return std::nullopt;
  const bool gathers_keywords = (routine->flags & Routine::kGathersKeywords) != 0;
  size_t given = 0;
  for (size_t i = node.kind == Expr::Kind::Apply ? 1 : 0; i < node.children.size(); ++i) {
    const Expr::Kind kind = node.child(i).kind;
    if (kind > Expr::Kind::Keyword) return std::nullopt;
    if (kind != Expr::Kind::Keyword || !gathers_keywords) ++given;
  }
  const size_t least = routine->min_arguments;
  const size_t most = routine->max_arguments;
  if (given >= least && given <= most) return std::nullopt;
  return SyntaxError(count_message(routine->name, least, most, given), node.begin);
}

void check_argument_count(const Expr& node) {
  if (const auto error = argument_count_error(node)) throw SyntaxError(*error);
}

}  // namespace wgk::lang
