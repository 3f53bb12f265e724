// The values of the expression and template language. They follow JavaScript: every number is a
// double, and its integer or float tag affects only printing.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "wgk/value.h"

namespace wgk::lang {

class Text;
class Value;
struct Arguments;
struct Callable;
struct Routine;
using List = std::vector<Value>;
using Object = std::vector<std::pair<std::string, Value>>;  // In insertion order.
using Function = std::function<Value(const Arguments&)>;

/// Cheap to copy: strings, lists, objects and functions are shared.
class Value {
 public:
  enum class Kind : uint8_t {
    Undefined,
    None,
    Boolean,
    Integer,
    Float,
    String,
    List,
    Object,
    Function,
    Symbol
  };

  Value() = default;  ///< Undefined.
  static Value none() { return {Kind::None, 0}; }
  static Value boolean(bool flag) { return {Kind::Boolean, flag ? 1.0 : 0.0}; }
  static Value integer(double number) { return {Kind::Integer, number}; }
  static Value floating(double number) { return {Kind::Float, number}; }
  /// A size that is not known yet, or whatever follows from one. An `id` above 0 names it. An
  /// operation that would have to know it gives a symbol with no name.
  static Value symbol(int64_t id = 0) { return {Kind::Symbol, static_cast<double>(id)}; }
  /// An integer if `number` is integral, else a float.
  static Value number(double number);
  // Strings, lists and objects throw PackageError past the limits on size and nesting.
  static Value string(std::string text);
  static Value list(List items);
  static Value object(Object members);
  static Value function(Function function);
  /// JSON data, with its numbers tagged as by `number`.
  static Value from(const wgk::Value& data);

  Kind kind() const { return kind_; }
  bool is_undefined() const { return kind_ == Kind::Undefined; }
  /// Undefined or none.
  bool is_nothing() const { return kind_ == Kind::Undefined || kind_ == Kind::None; }
  bool is_boolean() const { return kind_ == Kind::Boolean; }
  bool is_number() const { return kind_ == Kind::Integer || kind_ == Kind::Float; }
  bool is_string() const { return kind_ == Kind::String; }
  bool is_list() const { return kind_ == Kind::List; }
  bool is_object() const { return kind_ == Kind::Object; }
  bool is_function() const { return kind_ == Kind::Function; }
  bool is_symbol() const { return kind_ == Kind::Symbol; }
  int64_t symbol_id() const { return static_cast<int64_t>(number_); }
  /// Whether it is a symbol, or holds one.
  bool is_symbolic() const { return heap_ ? holds_symbol() : is_symbol(); }
  /// Exactly the boolean `true`, which is what a guard must give.
  bool is_true() const { return kind_ == Kind::Boolean && number_ != 0; }
  bool truthy() const { return heap_ ? has_content() : number_ < 0 || number_ > 0; }

  // Each of these throws EvalError if the value is of another kind.
  double as_number() const {
    if (!is_number()) wrong_kind("a number");
    return number_;
  }
  const std::string& as_string() const;
  const List& as_list() const;
  const Object& as_object() const;

  /// An object's own member, or null.
  const Value* find(std::string_view key) const;

  /// With every number, also inside lists and objects, tagged as by `number`.
  Value retagged() const;

  /// What `{{ }}` prints.
  std::string print() const;
  /// For messages: strings in quotes, undefined and none by name, and cut short if long.
  std::string describe() const;
  /// Appends bytes that differ between any two values that a template could tell apart. Each
  /// call of `function` makes a value with a key of its own.
  void add_to_key(std::string& key) const;

  // For the interpreter.

  static Value from_text(Text text);
  /// An object in which a repeated key keeps its first place and its last value.
  static Value merged(Object members);
  static Value method(const Routine& routine, Value receiver);
  const Text& as_text() const;
  const Callable& as_callable() const;
  /// The same for all copies of one string, list, object or function. Null for other kinds.
  const void* identity() const { return heap_.get(); }
  /// The steps that a walk over all of it takes, counting a shared part each time it appears.
  uint64_t weight() const;
  bool is_shared() const { return heap_.use_count() > 1; }
  // These two need a string or a list that is not shared.
  void append(const Text& text);
  void append(const List& items);
  // These two change an object for all who share it. That can form cycles and chains of any
  // length, so the caller must hold every object it changed, and clear them all before letting go.
  void set_member(std::string_view key, Value value) const;
  void clear_members() const;

 private:
  struct Extent;
  struct ListData;
  struct ObjectData;

  Value(Kind kind, double number) : kind_(kind), number_(number) {}
  Value(Kind kind, std::shared_ptr<void> heap) : kind_(kind), heap_(std::move(heap)) {}
  template <class Data>
  Data& data() const {
    return *static_cast<Data*>(heap_.get());
  }
  Extent extent() const;
  bool has_content() const;
  bool holds_symbol() const;
  [[noreturn]] void wrong_kind(std::string_view expected) const;

  Kind kind_ = Kind::Undefined;
  double number_ = 0;
  std::shared_ptr<void> heap_;
};

struct Arguments {
  List positional;
  Object keywords;
};

/// A function, or a built-in method together with the value that it was taken from.
struct Callable {
  Function function;
  uint64_t serial = 0;
  const Routine* method = nullptr;
  Value receiver;
};

}  // namespace wgk::lang
