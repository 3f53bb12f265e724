#include "lang/access.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/fail.h"
#include "lang/characters.h"
#include "lang/errors.h"
#include "lang/numbers.h"
#include "lang/routine.h"

namespace wgk::lang {
namespace {

/// Finds the characters of a string by number.
class CharacterIndex {
 public:
  CharacterIndex(const Text& text, Budget& budget) : bytes_(text.bytes()) {
    if (text.characters() == bytes_.size()) return;
    budget.spend(bytes_.size() / 2);
    for (uint32_t at = 0; at < bytes_.size(); ++at) {
      if (!continues_character(bytes_[at])) starts_.push_back(at);
    }
  }

  std::string_view operator[](size_t index) const {
    return character_at(bytes_, starts_.empty() ? index : starts_[index]);
  }

 private:
  std::string_view bytes_;
  std::vector<uint32_t> starts_;  // Empty if every character is one byte.
};

/// An integral number, brought into a range that is far wider than any length.
int64_t clamped_position(const Value& value, std::string_view role) {
  if (!value.is_number() || !is_integral(value.as_number())) {
    fail<EvalError>("{} must be an integer, got {}", role, value.describe());
  }
  return static_cast<int64_t>(std::clamp(value.as_number(), -1e15, 1e15));
}

}  // namespace

size_t length_of(const Value& value) {
  if (value.is_string()) return value.as_text().characters();
  return value.is_list() ? value.as_list().size() : value.as_object().size();
}

Value keys_of(const Value& object, Budget& budget) {
  List keys;
  for (const auto& member : object.as_object()) keys.push_back(make_string(member.first, budget));
  return make_list(std::move(keys), budget);
}

Value member_of(const Value& owner, std::string_view name, Budget& budget) {
  if (const Value* own = owner.find(name)) return *own;
  if (owner.is_symbol()) return Value::symbol();
  if (name == "length" && (owner.is_string() || owner.is_list())) {
    return Value::integer(static_cast<double>(length_of(owner)));
  }
  const Routine* method = find_method(name);
  if (!method || (method->operand & kinds_of(owner.kind())) == 0) return {};
  budget.spend(kStepsPerAllocation);
  return Value::method(*method, owner);
}

Value item_of(const Value& owner, const Value& key, Budget& budget) {
  if (owner.is_symbol() || key.is_symbol()) return Value::symbol();
  if (key.is_string()) {
    budget.spend(key.weight());
    return member_of(owner, key.as_string(), budget);
  }
  if (!owner.is_list() && !owner.is_string()) {
    fail<EvalError>("cannot index {} with {}", owner.describe(), key.describe());
  }
  const auto length = static_cast<int64_t>(length_of(owner));
  int64_t index = clamped_position(key, "an index");
  if (index < 0) index += length;
  if (index < 0 || index >= length) return {};
  if (owner.is_list()) return owner.as_list()[static_cast<size_t>(index)];
  return make_string(CharacterIndex(owner.as_text(), budget)[static_cast<size_t>(index)], budget);
}

Value slice_of(const Value& owner, const Value& start, const Value& stop, const Value& step,
               Budget& budget) {
  if (owner.is_symbol() || start.is_symbol() || stop.is_symbol() || step.is_symbol()) {
    return Value::symbol();
  }
  if (!owner.is_list() && !owner.is_string()) fail<EvalError>("cannot slice {}", owner.describe());
  const auto length = static_cast<int64_t>(length_of(owner));
  const int64_t stride = step.is_nothing() ? 1 : clamped_position(step, "a slice's step");
  if (stride == 0) fail<EvalError>("a slice's step must not be 0");
  const int64_t lowest = stride > 0 ? 0 : -1;
  const int64_t highest = lowest + length;
  const auto bound = [&](const Value& given, int64_t fallback) {
    if (given.is_nothing()) return fallback;
    const int64_t position = clamped_position(given, "a slice's bound");
    return std::clamp(position < 0 ? position + length : position, lowest, highest);
  };
  const int64_t first = bound(start, stride > 0 ? lowest : highest);
  const int64_t end = bound(stop, stride > 0 ? highest : lowest);
  const int64_t count =
      std::max<int64_t>(0, (end - first + stride - (stride > 0 ? 1 : -1)) / stride);
  const auto position = [&](int64_t i) { return static_cast<size_t>(first + i * stride); };

  if (owner.is_list()) {
    List items;
    items.reserve(static_cast<size_t>(count));
    for (int64_t i = 0; i < count; ++i) items.push_back(owner.as_list()[position(i)]);
    return make_list(std::move(items), budget);
  }
  const CharacterIndex characters(owner.as_text(), budget);
  std::string text;
  for (int64_t i = 0; i < count; ++i) text += characters[position(i)];
  return make_string(text, budget);
}

}  // namespace wgk::lang
