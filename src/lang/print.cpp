#include "lang/print.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/fail.h"
#include "lang/characters.h"
#include "lang/errors.h"
#include "lang/numbers.h"
#include "lang/text.h"

namespace wgk::lang {
namespace {

constexpr size_t kDescribedBytes = 100;

/// Finding the shortest digits is several steps' work.
void spend_on_number(const Value& number, Budget& budget) {
  const bool is_small_integer =
      number.kind() == Value::Kind::Integer && std::abs(number.as_number()) < 1e15;
  budget.spend(is_small_integer ? 1 : kStepsPerAllocation);
}

uint32_t code_point(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character[0]);
  if (character.size() == 1) return lead;
  if (character.size() > 4) return 0xFFFD;
  uint32_t code = lead & (0x7FU >> character.size());
  for (const char c : character.substr(1)) code = code << 6 | static_cast<uint32_t>(c & 0x3F);
  return code;
}

class JsonWriter {
 public:
  /// For a message it stops early, and takes what JSON cannot hold.
  JsonWriter(const JsonStyle& style, Budget& budget, bool for_message)
      : style_(style), budget_(budget), for_message_(for_message) {}

  std::string text(const Value& value) && {
    write(value, 0);
    return std::move(out_).release();
  }

 private:
  bool is_full() const { return for_message_ && out_.bytes().size() > kDescribedBytes; }

  void put(std::string_view piece) {
    budget_.spend(1 + piece.size() / kBytesPerStep);
    out_.append(piece);
  }

  void write(const Value& value, size_t depth) {
    // Only objects that a template changed can be this deep, or hold themselves.
    if (depth > kMaxValueDepth) {
      if (for_message_) return put("...");
      exceeded("nesting of values", kMaxValueDepth);
    }
    switch (value.kind()) {
      case Value::Kind::Undefined:
        return put(style_.undefined);
      case Value::Kind::None:
        return put(for_message_ ? "none" : "null");
      case Value::Kind::Boolean:
        return put(printed_text(value, budget_));
      case Value::Kind::Integer:
      case Value::Kind::Float:
        if (for_message_) return put(printed_text(value, budget_));
        return put(std::isfinite(value.as_number()) ? joined_text(value, budget_) : "null");
      case Value::Kind::String:
        return write_string(value.as_string());
      case Value::Kind::List:
        return write_list(value.as_list(), depth);
      case Value::Kind::Object:
        return write_object(value.as_object(), depth);
      case Value::Kind::Symbol:
        return put("?");
      case Value::Kind::Function:
        if (for_message_) return put("a function");
        fail<EvalError>("cannot print a function");
    }
  }

  void write_string(std::string_view text) {
    if (for_message_) text = text.substr(0, kDescribedBytes + 1);
    const auto is_plain = [&](char c) {
      const auto byte = static_cast<unsigned char>(c);
      return byte >= ' ' && c != '"' && c != '\\' && !(style_.ascii_only && byte >= 0x7F);
    };
    put("\"");
    for (size_t at = 0; at < text.size();) {
      const size_t end = skip(text, at, is_plain);
      put(text.substr(at, end - at));
      if (end == text.size()) break;
      const std::string_view character = character_at(text, end);
      write_escape(code_point(character));
      at = end + character.size();
    }
    put("\"");
  }

  void write_escape(uint32_t code) {
    constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
    constexpr std::string_view kLetters = "\"\\bfnrt";
    const size_t special =
        code < 0x80 ? kSpecial.find(static_cast<char>(code)) : std::string_view::npos;
    if (special != std::string_view::npos) return put(std::string{'\\', kLetters[special]});
    if (code <= 0xFFFF) return put(fmt::format("\\u{:04x}", code));
    write_escape(0xD800 + ((code - 0x10000) >> 10));
    write_escape(0xDC00 + (code & 0x3FF));
  }

  void write_list(const List& items, size_t depth) {
    put("[");
    for (size_t i = 0; i < items.size() && !is_full(); ++i) {
      start_entry(i, depth + 1);
      write(items[i], depth + 1);
    }
    if (!items.empty()) break_line(depth);
    put("]");
  }

  void write_object(const Object& members, size_t depth) {
    std::vector<const Object::value_type*> sorted;
    if (style_.sort_keys) {
      for (const auto& member : members) sorted.push_back(&member);
      std::ranges::sort(sorted, [](const auto* a, const auto* b) { return a->first < b->first; });
      budget_.spend(members.size() * kStepsPerMember);
    }
    put("{");
    for (size_t i = 0; i < members.size() && !is_full(); ++i) {
      const auto& [key, value] = style_.sort_keys ? *sorted[i] : members[i];
      start_entry(i, depth + 1);
      write_string(key);
      put(style_.key_separator);
      write(value, depth + 1);
    }
    if (!members.empty()) break_line(depth);
    put("}");
  }

  void start_entry(size_t index, size_t depth) {
    if (index > 0) put(style_.item_separator);
    break_line(depth);
  }

  void break_line(size_t depth) {
    if (style_.indent == 0) return;
    put("\n");
    for (size_t i = 0; i < depth; ++i) put(std::string(style_.indent, ' '));
  }

  const JsonStyle& style_;
  Budget& budget_;
  bool for_message_;
  Text out_;
};

}  // namespace

std::string json_text(const Value& value, const JsonStyle& style, Budget& budget) {
  return JsonWriter(style, budget, false).text(value);
}

std::string printed_text(const Value& value, Budget& budget) {
  switch (value.kind()) {
    case Value::Kind::Undefined:
    case Value::Kind::None:
      return {};
    case Value::Kind::Boolean:
      return value.is_true() ? "true" : "false";
    case Value::Kind::Integer:
      spend_on_number(value, budget);
      return number_text(value.as_number());
    case Value::Kind::Float:
      spend_on_number(value, budget);
      return float_text(value.as_number());
    case Value::Kind::String:
      budget.spend_on_text(value.as_string().size());
      return value.as_string();
    default:
      return json_text(value, {}, budget);
  }
}

std::string joined_text(const Value& value, Budget& budget) {
  if (value.is_number()) {
    spend_on_number(value, budget);
    return number_text(value.as_number());
  }
  if (!value.is_list()) return printed_text(value, budget);
  const List& items = value.as_list();
  budget.spend(items.size());
  Text text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text.append(",");
    text.append(printed_text(items[i], budget));
  }
  return std::move(text).release();
}

std::string Value::print() const {
  Budget budget;
  return printed_text(*this, budget);
}

std::string Value::describe() const {
  Budget budget;
  return shortened(JsonWriter({}, budget, true).text(*this), kDescribedBytes);
}

}  // namespace wgk::lang
