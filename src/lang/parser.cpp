#include "lang/parser.h"

#include <algorithm>

#include "base/fail.h"
#include "lang/arity.h"
#include "lang/characters.h"
#include "lang/errors.h"
#include "lang/numbers.h"

namespace wgk::lang {
namespace {

[[noreturn]] void too_deeply_nested(size_t offset) {
  throw SyntaxError(limit_message("nesting", kMaxNesting), offset);
}

const Routine* known(const Routine* routine, std::string_view what, const Token& name) {
  if (routine) return routine;
  throw SyntaxError(fmt::format("unknown {} '{}'", what, shortened(name.text, 60)), name.offset);
}

bool is_literal(const ExprPtr& node) { return node->kind == Expr::Kind::Literal; }

}  // namespace

ExprPtr parse_expression(std::string_view source, Dialect dialect) {
  try {
    return Parser(tokenize_expression(source), dialect).whole_expression();
  } catch (const SyntaxError& error) {
    fail<PackageError>("{} at column {} of `{}`", error.what(), error.offset + 1,
                       shortened(source, 200));
  }
}

Parser::Level::Level(Parser& parser) : parser_(parser) {
  if (++parser.depth_ > kMaxNesting) too_deeply_nested(parser.peek().offset);
}

Parser::Parser(std::vector<Token> tokens, Dialect dialect)
    : tokens_(std::move(tokens)), dialect_(dialect) {
  for (const std::string_view name : kBoundNames) slot_of(name);
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) unexpected(fmt::format("'{}'", text));
}

const Token& Parser::expect(Token::Kind kind, std::string_view what) {
  if (peek().kind != kind) unexpected(what);
  return next();
}

void Parser::unexpected(std::string_view wanted) const {
  const Token& token = peek();
  const std::string found =
      token.kind == Token::Kind::End ? "the end" : fmt::format("'{}'", shortened(token.text, 60));
  throw SyntaxError(fmt::format("expected {}, found {}", wanted, found), token.offset);
}

Slot Parser::slot_of(std::string_view name) {
  if (!in_template()) return 0;
  const auto [entry, is_new] = slots_.emplace(name, static_cast<Slot>(uses_.size()));
  if (is_new) uses_.push_back(0);
  ++uses_[entry->second];
  return entry->second;
}

ExprPtr Parser::start(Expr::Kind kind, uint32_t begin, ExprPtr first) {
  auto node = std::make_unique<Expr>();
  node->kind = kind;
  node->begin = begin;
  if (!first) return node;
  node->children.reserve(2);
  node->children.push_back(std::move(first));
  return node;
}

ExprPtr Parser::finish(ExprPtr node) const {
  const Token& last = tokens_[at_ - 1];
  node->end = last.offset + static_cast<uint32_t>(last.text.size());
  for (const ExprPtr& child : node->children) {
    node->height = std::max(node->height, child->height + 1);
  }
  if (node->height > kMaxNesting) too_deeply_nested(last.offset);
  return node;
}

ExprPtr Parser::literal(Value value, uint32_t begin) const {
  ExprPtr node = start(Expr::Kind::Literal, begin);
  node->value = std::move(value);
  return finish(std::move(node));
}

ExprPtr Parser::variable(std::string_view name, uint32_t begin) {
  ExprPtr node = start(Expr::Kind::Variable, begin);
  node->name = Name(name);
  node->slot = slot_of(name);
  return finish(std::move(node));
}

ExprPtr Parser::whole_expression() {
  ExprPtr node = expression();
  expect(Token::Kind::End, "an operator or the end");
  check_calls();
  return node;
}

ExprPtr Parser::sequence() {
  const uint32_t begin = peek().offset;
  ExprPtr node = expression();
  if (!sees(",")) return node;
  node = start(Expr::Kind::List, begin, std::move(node));
  while (accept(",") && !sees(")")) node->children.push_back(expression());
  return finish(std::move(node));
}

bool Parser::sees_end(size_t ahead) const {
  const Token& token = peek(ahead);
  const char c = token.kind == Token::Kind::Symbol ? token.text[0] : '\0';
  return c == ',' || c == ')' || c == ']' || c == '}' || c == ':';
}

ExprPtr Parser::expression() {
  const Level level(*this);
  // Most items and arguments are one token, and need not descend through every precedence.
  if (sees_end(1) && peek().kind != Token::Kind::Symbol && !sees("not")) return scalar();
  const uint32_t begin = peek().offset;
  ExprPtr node = logical(Expr::Kind::Or);
  if (!sees("if")) return node;
  node = start(Expr::Kind::Conditional, begin, std::move(node));
  while (accept("if")) {
    node->children.push_back(logical(Expr::Kind::Or));
    if (!accept("else")) break;
    node->children.push_back(logical(Expr::Kind::Or));
  }
  return finish(std::move(node));
}

ExprPtr Parser::logical(Expr::Kind kind) {
  const bool is_or = kind == Expr::Kind::Or;
  const std::string_view word = is_or ? "or" : "and";
  const auto operand = [&] { return is_or ? logical(Expr::Kind::And) : negation(); };
  const uint32_t begin = peek().offset;
  ExprPtr node = operand();
  if (!sees(word)) return node;
  node = start(kind, begin, std::move(node));
  while (accept(word)) node->children.push_back(operand());
  return finish(std::move(node));
}

ExprPtr Parser::negation() {
  const uint32_t begin = peek().offset;
  if (!accept("not")) return chain(Precedence::Comparison);
  const Level level(*this);
  return finish(start(Expr::Kind::Not, begin, negation()));
}

std::optional<Operator> Parser::accept_operator(Precedence level) {
  if (sees_end(0)) return std::nullopt;
  if (level == Precedence::Comparison && sees("not") && sees("in", 1)) {
    at_ += 2;
    return Operator::NotIn;
  }
  // Operators are listed by precedence; these are the first of each level.
  constexpr size_t kFirst[] = {static_cast<size_t>(Operator::Equal),
                               static_cast<size_t>(Operator::Add),
                               static_cast<size_t>(Operator::Multiply),
                               static_cast<size_t>(Operator::Power), kOperatorSymbols.size()};
  const auto row = static_cast<size_t>(level);
  for (size_t i = kFirst[row]; i < kFirst[row + 1]; ++i) {
    if (accept(kOperatorSymbols[i])) return static_cast<Operator>(i);
  }
  return std::nullopt;
}

ExprPtr Parser::chain(Precedence level) {
  const auto operand = [&] {
    if (level == Precedence::Power) return tested();
    return chain(static_cast<Precedence>(static_cast<int>(level) + 1));
  };
  const uint32_t begin = peek().offset;
  ExprPtr node = operand();
  std::optional<Operator> op = accept_operator(level);
  if (!op) return node;
  node = start(Expr::Kind::Chain, begin, std::move(node));
  for (; op; op = accept_operator(level)) {
    node->operators.push_back(*op);
    node->children.push_back(operand());
  }
  return finish(std::move(node));
}

ExprPtr Parser::tested() {
  const uint32_t begin = peek().offset;
  ExprPtr node = signed_operand();
  while (accept("|")) node = filtered(std::move(node), begin);
  while (accept("is")) {
    const bool negated = accept("not");
    const Token& name = expect(Token::Kind::Name, "the name of a test");
    node->may_be_missing =
        node->kind == Expr::Kind::Variable && (name.text == "defined" || name.text == "undefined");
    node = start(Expr::Kind::Apply, begin, std::move(node));
    node->routine = known(find_test(name.text), "test", name);
    check_argument_count(*node);
    node = finish(std::move(node));
    if (negated) node = finish(start(Expr::Kind::Not, begin, std::move(node)));
  }
  return node;
}

ExprPtr Parser::filtered(ExprPtr operand, uint32_t begin) {
  const Token& name = expect(Token::Kind::Name, "the name of a filter");
  ExprPtr node = start(Expr::Kind::Apply, begin, std::move(operand));
  node->routine = known(find_filter(name.text), "filter", name);
  if (sees("(")) read_arguments(*node);
  check_argument_count(*node);
  return finish(std::move(node));
}

ExprPtr Parser::signed_operand() {
  if (!sees("-") && !sees("+")) return postfix();
  const Level level(*this);
  const Token& token = next();
  const Operator sign = token.text == "-" ? Operator::Subtract : Operator::Add;
  ExprPtr operand = signed_operand();
  if (is_literal(operand) && operand->value.is_number()) {
    return literal(apply_sign(sign, operand->value), token.offset);
  }
  ExprPtr node = start(Expr::Kind::Sign, token.offset, std::move(operand));
  node->operators.push_back(sign);
  return finish(std::move(node));
}

ExprPtr Parser::postfix() {
  const uint32_t begin = peek().offset;
  ExprPtr node = primary();
  while (true) {
    if (accept(".")) {
      node = member(std::move(node), begin);
    } else if (accept("[")) {
      node = subscript(std::move(node), begin);
    } else if (sees("(")) {
      node = called(std::move(node), begin);
    } else {
      return node;
    }
  }
}

ExprPtr Parser::member(ExprPtr owner, uint32_t begin) {
  const bool is_index = peek().kind == Token::Kind::Number;
  ExprPtr node = start(is_index ? Expr::Kind::Index : Expr::Kind::Member, begin, std::move(owner));
  if (is_index) {
    node->children.push_back(scalar());
  } else {
    node->name = Name(expect(Token::Kind::Name, "a name or an integer after '.'").text);
  }
  return finish(std::move(node));
}

ExprPtr Parser::subscript(ExprPtr owner, uint32_t begin) {
  ExprPtr node = start(Expr::Kind::Index, begin, std::move(owner));
  node->children.push_back(sees(":") ? literal({}, begin) : expression());
  if (sees(":")) {
    node->kind = Expr::Kind::Slice;
    while (node->children.size() < 4) {
      const bool is_given = accept(":") && !sees(":") && !sees("]");
      node->children.push_back(is_given ? expression() : literal({}, begin));
    }
  }
  expect("]");
  return finish(std::move(node));
}

ExprPtr Parser::called(ExprPtr callee, uint32_t begin) {
  if (callee->kind != Expr::Kind::Variable) {
    callee = start(Expr::Kind::CallValue, begin, std::move(callee));
  } else {
    callee->kind = Expr::Kind::CallName;
    callee->begin = begin;
    const Routine* routine = find_function(callee->name.text);
    if (routine && (in_template() || (routine->flags & Routine::kTemplatesOnly) == 0)) {
      callee->routine = routine;
      callee->has_special_arguments = (routine->flags & Routine::kGathersKeywords) != 0;
    }
  }
  read_arguments(*callee);
  if (auto error = argument_count_error(*callee)) {
    miscounted_calls_.emplace_back(callee->slot, std::move(*error));
  }
  return finish(std::move(callee));
}

// Here and in literals the commas are optional, as they are in @huggingface/jinja.
void Parser::read_arguments(Expr& call) {
  expect("(");
  call.children.reserve(2);
  for (bool positional_ended = false; !accept(")"); accept(",")) {
    ExprPtr node = argument();
    const bool is_special = node->kind >= Expr::Kind::Keyword;
    if (positional_ended && !is_special) {
      throw SyntaxError("a positional argument follows a keyword argument", node->begin);
    }
    positional_ended |= is_special && node->kind != Expr::Kind::Spread;
    call.has_special_arguments |= is_special;
    call.children.push_back(std::move(node));
  }
}

ExprPtr Parser::argument() {
  const Token& token = peek();
  if (accept("*")) return finish(start(Expr::Kind::Spread, token.offset, expression()));
  if (accept("**")) return finish(start(Expr::Kind::SpreadKeywords, token.offset, expression()));
  if (token.kind != Token::Kind::Name || !sees("=", 1)) return expression();
  at_ += 2;
  ExprPtr node = start(Expr::Kind::Keyword, token.offset, expression());
  node->name = Name(token.text);
  return finish(std::move(node));
}

ExprPtr Parser::primary() {
  const uint32_t begin = peek().offset;
  if (accept("[")) return list_literal(begin);
  if (accept("{")) return object_literal(begin);
  if (!accept("(")) return scalar();
  ExprPtr node = sequence();
  expect(")");
  return node;
}

ExprPtr Parser::scalar() {
  const Token& token = peek();
  if (token.kind == Token::Kind::Number) {
    const double number = leading_float(next().text);
    const bool is_float = token.text.find('.') != std::string_view::npos;
    return literal(is_float ? Value::floating(number) : Value::integer(number), token.offset);
  }
  if (token.kind == Token::Kind::String) {
    std::string text;
    while (peek().kind == Token::Kind::String) text += string_content(next());
    return literal(Value::string(std::move(text)), token.offset);
  }
  if (accept("true") || accept("True")) return literal(Value::boolean(true), token.offset);
  if (accept("false") || accept("False")) return literal(Value::boolean(false), token.offset);
  if (accept("none") || accept("None")) return literal(Value::none(), token.offset);
  return variable(expect(Token::Kind::Name, "a value").text, token.offset);
}

ExprPtr Parser::list_literal(uint32_t begin) {
  ExprPtr node = start(Expr::Kind::List, begin);
  for (; !accept("]"); accept(",")) {
    node->children.push_back(expression());
    if (dialect_ == Dialect::Source && node->children.size() == 1 && accept("for")) {
      return comprehension(std::move(node));
    }
  }
  // A template could tell that a list is built only once, since lists are equal by identity.
  if (in_template() || !std::ranges::all_of(node->children, is_literal))
    return finish(std::move(node));
  List items;
  for (const ExprPtr& child : node->children) items.push_back(child->value);
  return literal(Value::list(std::move(items)), begin);
}

ExprPtr Parser::comprehension(ExprPtr list) {
  list->kind = Expr::Kind::Comprehension;
  list->name = Name(expect(Token::Kind::Name, "a name").text);
  expect("in");
  list->children.push_back(logical(Expr::Kind::Or));
  expect("]");
  return finish(std::move(list));
}

ExprPtr Parser::object_literal(uint32_t begin) {
  ExprPtr node = start(Expr::Kind::Object, begin);
  for (; !accept("}"); accept(",")) {
    node->children.push_back(expression());
    expect(":");
    node->children.push_back(expression());
  }
  if (in_template()) return finish(std::move(node));
  Object members;
  for (size_t i = 0; i < node->children.size(); i += 2) {
    const Value& key = node->child(i).value;
    if (!key.is_string() || !is_literal(node->children[i + 1])) return finish(std::move(node));
    members.emplace_back(key.as_string(), node->child(i + 1).value);
  }
  return literal(Value::merged(std::move(members)), begin);
}

}  // namespace wgk::lang
