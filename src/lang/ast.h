// The parsed form of expressions and templates.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "lang/operators.h"
#include "lang/routine.h"
#include "lang/scope.h"
#include "lang/value.h"

namespace wgk::lang {

/// A template's names are numbered, so that finding a variable takes no search.
using Slot = uint32_t;
// Names that the renderer binds itself.
inline constexpr Slot kLoopSlot = 0;
inline constexpr Slot kCallerSlot = 1;
inline constexpr Slot kVarargsSlot = 2;
inline constexpr Slot kKwargsSlot = 3;
inline constexpr std::string_view kBoundNames[] = {"loop", "caller", "varargs", "kwargs"};

struct Expr;
using ExprPtr = std::unique_ptr<Expr>;

struct Expr {
  enum class Kind : uint8_t {
    Literal,        ///< `value`
    Variable,       ///< `name`, `slot`
    List,           ///< The items.
    Object,         ///< Keys and values in turn.
    Member,         ///< The owner; `name`.
    Index,          ///< The owner and the key.
    Slice,          ///< The owner, start, stop and step.
    Not,            ///< The operand.
    Sign,           ///< The operand; one of `operators`.
    Chain,          ///< Operands with `operators` between them, applied from the left.
    And,            ///< Two or more operands.
    Or,             ///< Two or more operands.
    Conditional,    ///< Values and their conditions in turn, then perhaps the `else` value.
    Apply,          ///< A filter or test: `routine`; its operand, then the arguments.
    CallName,       ///< The arguments; `name`, `slot`, and `routine` if the name is built in.
    CallValue,      ///< The function, then the arguments.
    Comprehension,  ///< The item for each `name`, and the list. Only in the source form.
    Keyword,        ///< The argument `name=child`.
    Spread,         ///< The argument `*child`.
    SpreadKeywords  ///< The argument `**child`.
  };

  const Expr& child(size_t i) const { return *children[i]; }

  Kind kind = Kind::Literal;
  /// Of a variable: it is the operand of `is defined` or `is undefined`.
  bool may_be_missing = false;
  /// Of a call: some argument is a keyword or is spread.
  bool has_special_arguments = false;
  uint32_t height = 1;
  Slot slot = 0;
  // Offsets in the source, without any brackets around the whole.
  uint32_t begin = 0;
  uint32_t end = 0;
  std::vector<ExprPtr> children;
  std::vector<Operator> operators;
  const Routine* routine = nullptr;
  Value value;
  Name name;
};

struct Statement;
using Block = std::vector<Statement>;

struct Parameter {
  Name name;
  Slot slot;
  ExprPtr fallback;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  // Whether the body reads `varargs` and `kwargs`, which then take the surplus arguments.
  bool takes_varargs = false;
  bool takes_kwargs = false;
};

struct Statement {
  enum class Kind : uint8_t {
    Text,    ///< `text`
    Print,   ///< `value`
    If,      ///< `body` holds its branches.
    Branch,  ///< `body` if `condition`, or always if there is none.
    For,     ///< `body` for `target` in `value` if `condition`, else `otherwise`.
    Break,
    Continue,
    Set,     ///< `target` becomes `value`, or the text of `body` if there is none.
    Macro,   ///< `target` becomes a function with `signature` and `body`.
    Call,    ///< Prints `value`, in which `caller` is a function with `signature` and `body`.
    Filter,  ///< Prints `value`, in which the variable `target` is the text of `body`.
  };

  Kind kind = Kind::Text;
  uint32_t offset = 0;
  std::string_view text;
  ExprPtr target;
  ExprPtr value;
  ExprPtr condition;
  std::unique_ptr<Signature> signature;
  Block body;
  Block otherwise;
};

/// Points into the text that it was parsed from.
struct Program {
  Block body;
  size_t slots = 0;
  bool assigns_members = false;
};

}  // namespace wgk::lang
