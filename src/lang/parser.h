// Tokens to expressions. The parser of templates builds on this one.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lang/ast.h"
#include "lang/errors.h"
#include "lang/lexer.h"

namespace wgk::lang {

/// `Source` is a manifest's expression before lowering.
enum class Dialect : uint8_t { Manifest, Source, Template };

/// Throws PackageError, with the column.
ExprPtr parse_expression(std::string_view source, Dialect dialect);
/// Throws SyntaxError.
Program parse_template(std::string_view source);

class Parser {
 public:
  Parser(std::vector<Token> tokens, Dialect dialect);

  ExprPtr whole_expression();

 protected:
  /// One level of the parser's recursion, for as long as it lives.
  class Level {
   public:
    explicit Level(Parser& parser);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, last_)]; }
  const Token& next() { return tokens_[at_++]; }
  /// Whether that token is this symbol or word.
  bool sees(std::string_view text, size_t ahead = 0) const {
    const Token& token = peek(ahead);
    return (token.kind == Token::Kind::Symbol || token.kind == Token::Kind::Name) &&
           token.text[0] == text[0] && token.text == text;
  }
  bool accept(std::string_view text) {
    if (!sees(text)) return false;
    ++at_;
    return true;
  }
  void expect(std::string_view text);
  const Token& expect(Token::Kind kind, std::string_view what);
  [[noreturn]] void unexpected(std::string_view wanted) const;

  ExprPtr expression();
  /// An expression, or a list if commas join several.
  ExprPtr sequence();
  ExprPtr primary();
  ExprPtr variable(std::string_view name, uint32_t begin);
  /// Reads a filter's name and arguments.
  ExprPtr filtered(ExprPtr operand, uint32_t begin);
  /// Reads the bracketed arguments.
  ExprPtr called(ExprPtr callee, uint32_t begin);
  static ExprPtr start(Expr::Kind kind, uint32_t begin, ExprPtr first = nullptr);
  ExprPtr finish(ExprPtr node) const;

  /// What a template defines may hide a built-in function, and take other arguments.
  void allow_any_arguments(Slot name) { hidden_.insert(name); }
  /// Throws for the first call that gives a built-in function a wrong number of arguments.
  void check_calls() const {
    for (const auto& [name, error] : miscounted_calls_) {
      if (!hidden_.contains(name)) throw SyntaxError(error);
    }
  }

  size_t slot_count() const { return uses_.size(); }
  /// How often a name has appeared so far.
  size_t uses(Slot slot) const { return uses_[slot]; }

 private:
  enum class Precedence : uint8_t { Comparison, Sum, Product, Power };

  /// Whether that token ends an item or an argument.
  bool sees_end(size_t ahead) const;
  ExprPtr logical(Expr::Kind kind);
  ExprPtr negation();
  ExprPtr chain(Precedence level);
  std::optional<Operator> accept_operator(Precedence level);
  ExprPtr tested();
  ExprPtr signed_operand();
  ExprPtr postfix();
  ExprPtr member(ExprPtr owner, uint32_t begin);
  ExprPtr subscript(ExprPtr owner, uint32_t begin);
  ExprPtr scalar();
  ExprPtr list_literal(uint32_t begin);
  ExprPtr comprehension(ExprPtr list);
  ExprPtr object_literal(uint32_t begin);
  ExprPtr literal(Value value, uint32_t begin) const;
  void read_arguments(Expr& call);
  ExprPtr argument();
  Slot slot_of(std::string_view name);
  bool in_template() const { return dialect_ == Dialect::Template; }

  std::vector<Token> tokens_;
  size_t last_ = tokens_.size() - 1;
  Dialect dialect_;
  size_t at_ = 0;
  size_t depth_ = 0;
  std::map<std::string_view, Slot> slots_;
  std::vector<size_t> uses_;
  std::set<Slot> hidden_;
  std::vector<std::pair<Slot, SyntaxError>> miscounted_calls_;
};

}  // namespace wgk::lang
