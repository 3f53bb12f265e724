#include "lang/routine.h"

#include <algorithm>

#include "base/fail.h"
#include "lang/characters.h"
#include "lang/errors.h"
#include "lang/numbers.h"

namespace wgk::lang {
namespace {

size_t operand_count(const Routine& routine) { return routine.operand != 0 ? 1 : 0; }

[[noreturn]] void refuse_count(const Call& call, const Routine& routine, size_t given) {
  const size_t least = routine.min_arguments;
  const size_t most = routine.max_arguments;
  const std::string range =
      least == most ? std::to_string(most) : fmt::format("{} to {}", least, most);
  call.refuse(fmt::format("takes {} argument{}, got {}", range, range == "1" ? "" : "s", given));
}

/// Most routines cannot say anything of a symbol. Those that take a shape apart pass its symbols
/// on.
bool is_undecided(const Routine& routine, std::span<const Value> arguments) {
  constexpr std::array kOnShapes{
      "rank",    "dim",     "cols",      "prefix",   "suffix",       "numel",
      "rows",    "outer",   "inner",     "moveAxis", "permuteShape", "broadcastShape",
      "length",  "reverse", "first",     "last",     "sameShape",    "matmulShape",
      "default", "defined", "undefined", "has"};
  if (std::ranges::none_of(arguments, &Value::is_symbolic)) return false;
  const bool has_symbolic_axes = routine.name == "permuteShape" && arguments[1].is_symbolic();
  return std::ranges::any_of(arguments, &Value::is_symbol) || has_symbolic_axes ||
         std::ranges::find(kOnShapes, routine.name) == kOnShapes.end();
}

/// Moves each keyword argument to its position.
void place_keywords(const Routine& routine, Arguments& arguments, Budget& budget) {
  List& positional = arguments.positional;
  const size_t given = positional.size();
  for (auto& [name, value] : arguments.keywords) {
    const auto found = std::ranges::find(routine.keywords, name);
    const size_t at =
        operand_count(routine) + static_cast<size_t>(found - routine.keywords.begin());
    const bool is_known = !name.empty() && found != routine.keywords.end();
    if (!is_known || at < given) {
      Call(routine, positional, budget)
          .refuse(fmt::format("{} argument '{}'", is_known ? "two values for the" : "takes no",
                              shortened(name, 60)));
    }
    positional.resize(std::max(positional.size(), at + 1));
    positional[at] = std::move(value);
  }
}

}  // namespace

const Routine* find_routine(std::span<const Routine> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Routine::name);
  return found == table.end() ? nullptr : &*found;
}

Value invoke(const Routine& routine, std::span<const Value> arguments, Budget& budget) {
  const Call call(routine, arguments, budget);
  const size_t given = arguments.size() - operand_count(routine);
  if (given < routine.min_arguments || given > routine.max_arguments) {
    refuse_count(call, routine, given);
  }
  if (is_undecided(routine, arguments)) return Value::symbol();
  if (routine.operand != 0) {
    if ((routine.operand & kinds_of(call[0].kind())) == 0) {
      fail<EvalError>("cannot apply '{}' to {}", routine.name, call[0].describe());
    }
    return routine.run(call);
  }
  const Value result = routine.run(call);
  if (result.identity()) budget.spend(result.weight());
  return result.retagged();
}

Value invoke(const Routine& routine, Arguments arguments, Budget& budget) {
  if ((routine.flags & Routine::kGathersKeywords) != 0) {
    const size_t given = arguments.positional.size();
    if (given > routine.max_arguments) {
      refuse_count(Call(routine, arguments.positional, budget), routine, given);
    }
    arguments.positional.push_back(make_object(std::move(arguments.keywords), budget));
    return routine.run(Call(routine, arguments.positional, budget));
  }
  place_keywords(routine, arguments, budget);
  return invoke(routine, std::span<const Value>(arguments.positional), budget);
}

Value make_string(Text text, Budget& budget) {
  budget.spend(kStepsPerAllocation + text.weight());
  return Value::from_text(std::move(text));
}

Value make_string(std::string_view text, Budget& budget) {
  return make_string(Text(std::string(text)), budget);
}

Value make_list(List items, Budget& budget) {
  budget.spend(kStepsPerAllocation + items.size() * kStepsPerItem);
  return Value::list(std::move(items));
}

Value make_object(Object members, Budget& budget) {
  budget.spend(kStepsPerAllocation + members.size() * kStepsPerMember);
  for (const auto& member : members) budget.spend_on_text(member.first.size());
  return Value::merged(std::move(members));
}

const Value Call::kLeftOut;

double Call::coerce(const Value& value) const {
  if (value.is_undefined()) return kNaN;
  if (value.identity()) expected("a number", value);
  return value.is_true() ? 1 : 0;
}

double Call::integer_or(size_t i, double fallback) const {
  const Value& value = (*this)[i];
  if (value.is_nothing()) return fallback;
  if (!value.is_number() || !is_integral(value.as_number())) expected("an integer", value);
  return value.as_number();
}

bool Call::flag(size_t i) const {
  const Value& value = (*this)[i];
  if (!value.is_boolean() && !value.is_undefined()) expected("a boolean", value);
  return value.is_true();
}

const List& Call::peek_list(size_t i) const {
  if (!(*this)[i].is_list()) expected("a list", (*this)[i]);
  return arguments_[i].as_list();
}

const List& Call::list(size_t i) const {
  const List& items = peek_list(i);
  budget_.spend(items.size());
  return items;
}

const Object& Call::object(size_t i) const {
  if (!(*this)[i].is_object()) expected("an object", (*this)[i]);
  budget_.spend(arguments_[i].as_object().size());
  return arguments_[i].as_object();
}

const std::string& Call::string(size_t i) const {
  if (!(*this)[i].is_string()) expected("a string", (*this)[i]);
  budget_.spend_on_text(arguments_[i].as_string().size());
  return arguments_[i].as_string();
}

void Call::refuse(std::string_view problem) const {
  constexpr size_t kMostShown = 6;
  std::string shown;
  for (size_t i = 0; i < size() && i <= kMostShown; ++i) {
    if (i > 0) shown += ", ";
    shown += i < kMostShown ? arguments_[i].describe() : "...";
  }
  fail<EvalError>("{}({}): {}", routine_.name, shown, problem);
}

void Call::expected(std::string_view what, const Value& got) const {
  refuse(fmt::format("expected {}, got {}", what, got.describe()));
}

}  // namespace wgk::lang
