#include "lang/unparse.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace wgk::lang {
namespace {

/// How tightly a piece of text holds together, loosest first.
enum class Binds : uint8_t {
  Conditional,
  Or,
  And,
  Not,
  Comparison,
  Sum,
  Product,
  Power,
  Test,
  Filter,
  Operand
};

Binds binding_of(Operator op) {
  if (op == Operator::Power) return Binds::Power;
  if (op >= Operator::Multiply) return Binds::Product;
  return op >= Operator::Add ? Binds::Sum : Binds::Comparison;
}

// Signs count as loosest, since runtimes differ on how they bind.
Binds binding_of(const Expr& node) {
  switch (node.kind) {
    case Expr::Kind::Literal:
      if (!node.value.is_number()) return Binds::Operand;
      return std::signbit(node.value.as_number()) ? Binds::Conditional : Binds::Filter;
    case Expr::Kind::Sign:
    case Expr::Kind::Conditional:
      return Binds::Conditional;
    case Expr::Kind::Or:
      return Binds::Or;
    case Expr::Kind::And:
      return Binds::And;
    case Expr::Kind::Not:
      return Binds::Not;
    case Expr::Kind::Chain:
      return binding_of(node.operators[0]);
    case Expr::Kind::Apply:
      return (node.routine->flags & Routine::kFilter) != 0 ? Binds::Filter : Binds::Test;
    default:
      return Binds::Operand;
  }
}

Binds tighter_than(Binds binds) { return static_cast<Binds>(static_cast<int>(binds) + 1); }

/// The language has no exponents, and takes a number with a point for a float.
std::string number_literal(const Value& value) {
  std::array<char, 400> digits{};  // The longest double takes 327.
  const auto written = std::to_chars(digits.data(), digits.data() + digits.size(),
                                     value.as_number(), std::chars_format::fixed);
  std::string text(digits.data(), written.ptr);
  if (value.kind() == Value::Kind::Float && text.find('.') == std::string::npos) text += ".0";
  return text;
}

std::string string_literal(std::string_view content) {
  std::string text = "'";
  for (const char c : content) {
    if (c == '\'' || c == '\\') text += '\\';
    text += c;
  }
  return text += '\'';
}

class Unparser {
 public:
  explicit Unparser(Budget& budget) : budget_(budget) {}

  std::string text_of(const Expr& root) && {
    write(root, Binds::Conditional);
    return std::move(out_);
  }

 private:
  void write(std::string_view text) {
    budget_.spend_on_text(text.size());
    out_ += text;
  }

  void write(const Expr& node, Binds at_least) {
    const Budget::Level level(budget_);
    const bool bracketed = binding_of(node) < at_least;
    if (bracketed) write("(");
    write_bare(node);
    if (bracketed) write(")");
  }

  /// The children from `first` on. `separators` come between them in turn.
  void write_children(const Expr& node, size_t first, Binds at_least,
                      std::initializer_list<std::string_view> separators) {
    for (size_t i = first; i < node.children.size(); ++i) {
      if (i > first) write(separators.begin()[(i - first - 1) % separators.size()]);
      write(node.child(i), at_least);
    }
  }

  void write_arguments(const Expr& node, size_t first) {
    write("(");
    write_children(node, first, Binds::Conditional, {", "});
    write(")");
  }

  void write_subscript(const Expr& node) {
    write(node.child(0), Binds::Operand);
    write("[");
    for (size_t i = 1; i < node.children.size(); ++i) {
      const Expr& part = node.child(i);
      const bool left_out = part.kind == Expr::Kind::Literal && part.value.is_undefined();
      if (i == 2 || (i == 3 && !left_out)) write(":");
      if (!left_out) write(part, Binds::Conditional);
    }
    write("]");
  }

  void write_chain(const Expr& node) {
    const Binds binds = binding_of(node);
    write(node.child(0), binds == Binds::Power ? Binds::Test : binds);
    for (size_t i = 0; i < node.operators.size(); ++i) {
      write(" ");
      write(kOperatorSymbols[static_cast<size_t>(node.operators[i])]);
      write(" ");
      write(node.child(i + 1), tighter_than(binds));
    }
  }

  void write_bare(const Expr& node) {
    switch (node.kind) {
      case Expr::Kind::Literal:
        return write(literal_text(node.value));
      case Expr::Kind::Variable:
        return write(node.name.text);
      case Expr::Kind::List:
        write("[");
        write_children(node, 0, Binds::Conditional, {", "});
        return write("]");
      case Expr::Kind::Object:
        write("{");
        write_children(node, 0, Binds::Conditional, {": ", ", "});
        return write("}");
      case Expr::Kind::Member:
        write(node.child(0), Binds::Operand);
        return write("." + node.name.text);
      case Expr::Kind::Index:
      case Expr::Kind::Slice:
        return write_subscript(node);
      case Expr::Kind::Not:
        write("not ");
        return write(node.child(0), Binds::Not);
      case Expr::Kind::Sign:
        write(kOperatorSymbols[static_cast<size_t>(node.operators[0])]);
        return write(node.child(0), Binds::Operand);
      case Expr::Kind::Chain:
        return write_chain(node);
      case Expr::Kind::And:
        return write_children(node, 0, Binds::And, {" and "});
      case Expr::Kind::Or:
        return write_children(node, 0, Binds::Or, {" or "});
      case Expr::Kind::Conditional:
        return write_children(node, 0, Binds::Or, {" if ", " else "});
      case Expr::Kind::Apply:
        write(node.child(0), Binds::Filter);
        write(binding_of(node) == Binds::Filter ? " | " : " is ");
        write(node.routine->name);
        if (node.children.size() > 1) write_arguments(node, 1);
        return;
      case Expr::Kind::CallName:
        write(node.name.text);
        return write_arguments(node, 0);
      case Expr::Kind::CallValue:
        write(node.child(0), Binds::Operand);
        return write_arguments(node, 1);
      case Expr::Kind::Keyword:
        write(node.name.text + "=");
        return write(node.child(0), Binds::Conditional);
      default:
        write(node.kind == Expr::Kind::Spread ? "*" : "**");
        return write(node.child(0), Binds::Operand);
    }
  }

  Budget& budget_;
  std::string out_;
};

}  // namespace

bool has_literal(const Value& value) {
  if (value.is_list()) return std::ranges::all_of(value.as_list(), has_literal);
  if (value.is_object()) {
    return std::ranges::all_of(value.as_object(), has_literal, &Object::value_type::second);
  }
  if (value.is_number()) return std::isfinite(value.as_number());
  return value.kind() == Value::Kind::None || value.is_boolean() || value.is_string();
}

std::string literal_text(const Value& value) {
  if (value.is_number()) return number_literal(value);
  if (value.is_string()) return string_literal(value.as_string());
  if (value.is_boolean()) return value.is_true() ? "true" : "false";
  if (!value.is_list() && !value.is_object()) return "none";
  std::string parts;
  const auto add = [&](const std::string& part) {
    parts.append(parts.empty() ? "" : ", ").append(part);
    if (parts.size() > kMaxSourceBytes) exceeded("bytes of source", kMaxSourceBytes);
  };
  if (value.is_list()) {
    for (const Value& item : value.as_list()) add(literal_text(item));
    return "[" + parts + "]";
  }
  for (const auto& [key, member] : value.as_object()) {
    add(string_literal(key) + ": " + literal_text(member));
  }
  return "{" + parts + "}";
}

std::string unparse(const Expr& root, Budget& budget) { return Unparser(budget).text_of(root); }

}  // namespace wgk::lang
