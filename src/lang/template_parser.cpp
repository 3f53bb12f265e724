// Tokens to statements.
#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <set>
#include <utility>

#include "lang/characters.h"
#include "lang/errors.h"
#include "lang/parser.h"

namespace wgk::lang {
namespace {

class TemplateParser : Parser {
 public:
  explicit TemplateParser(std::string_view source)
      : Parser(tokenize_template(source), Dialect::Template) {}

  Program program() && {
    Program result;
    while (peek().kind != Token::Kind::End) read_statement(result.body.emplace_back());
    check_calls();
    result.slots = slot_count();
    result.assigns_members = assigns_members_;
    return result;
  }

 private:
  void close_tag() { expect(Token::Kind::CloseStatement, "'%}'"); }

  /// Ends the current tag, and reads statements up to and including the word of one of the tags
  /// `ends`, which it returns. The last of them is the one that must come eventually.
  std::string_view read_body(Block& block, uint32_t opened_at,
                             std::initializer_list<std::string_view> ends) {
    const Level level(*this);
    close_tag();
    while (peek().kind != Token::Kind::End) {
      if (peek().kind == Token::Kind::OpenStatement &&
          std::ranges::any_of(ends, [&](std::string_view word) { return sees(word, 1); })) {
        next();
        return next().text;
      }
      read_statement(block.emplace_back());
    }
    throw SyntaxError(fmt::format("this block has no '{}'", *(ends.end() - 1)), opened_at);
  }

  void read_statement(Statement& statement) {
    const Token& token = next();
    statement.offset = token.offset;
    if (token.kind == Token::Kind::Text) {
      statement.text = token.text;
    } else if (token.kind == Token::Kind::OpenPrint) {
      statement.kind = Statement::Kind::Print;
      statement.value = expression();
      expect(Token::Kind::ClosePrint, "'}}'");
    } else {
      read_tag(statement, expect(Token::Kind::Name, "a statement").text);
      close_tag();
    }
  }

  void read_tag(Statement& statement, std::string_view word) {
    if (word == "if") return read_if(statement);
    if (word == "for") return read_for(statement);
    if (word == "set") return read_set(statement);
    if (word == "macro") return read_macro(statement);
    if (word == "call") return read_call(statement);
    if (word == "filter") return read_filter(statement);
    if (word == "break" || word == "continue") {
      if (!in_loop_) throw SyntaxError(fmt::format("'{}' outside a loop", word), statement.offset);
      statement.kind = word == "break" ? Statement::Kind::Break : Statement::Kind::Continue;
      return;
    }
    if (word == "include") {
      throw SyntaxError("an include must be in a file, and have the form {% include \"path\" %}",
                        statement.offset);
    }
    const bool is_stray = word.starts_with("end") || word == "else" || word == "elif";
    throw SyntaxError(
        fmt::format("{} '{}'", is_stray ? "unexpected" : "unknown statement", shortened(word, 60)),
        statement.offset);
  }

  void read_if(Statement& statement) {
    statement.kind = Statement::Kind::If;
    for (std::string_view word = "if"; word != "endif";) {
      Statement& branch = statement.body.emplace_back();
      branch.kind = Statement::Kind::Branch;
      branch.offset = peek().offset;
      if (word == "else") {
        word = read_body(branch.body, statement.offset, {"endif"});
      } else {
        branch.condition = expression();
        word = read_body(branch.body, statement.offset, {"elif", "else", "endif"});
      }
    }
  }

  void check_names(const Expr& target) {
    const auto check = [&](const Expr& node) {
      if (node.kind != Expr::Kind::Variable) {
        throw SyntaxError("expected names to assign to", target.begin);
      }
      allow_any_arguments(node.slot);
    };
    if (target.kind != Expr::Kind::List) return check(target);
    for (const ExprPtr& node : target.children) check(*node);
  }

  void read_for(Statement& statement) {
    statement.kind = Statement::Kind::For;
    statement.target = primary();
    if (sees(",")) {
      statement.target = start(Expr::Kind::List, statement.offset, std::move(statement.target));
      while (accept(",")) statement.target->children.push_back(primary());
    }
    check_names(*statement.target);
    expect("in");
    ExprPtr source = expression();
    if (source->kind == Expr::Kind::Conditional && source->children.size() == 2) {
      statement.value = std::move(source->children[0]);
      statement.condition = std::move(source->children[1]);
    } else {
      statement.value = std::move(source);
    }
    const bool was_in_loop = std::exchange(in_loop_, true);
    const std::string_view end = read_body(statement.body, statement.offset, {"else", "endfor"});
    in_loop_ = was_in_loop;
    if (end == "else") read_body(statement.otherwise, statement.offset, {"endfor"});
  }

  void read_set(Statement& statement) {
    statement.kind = Statement::Kind::Set;
    statement.target = sequence();
    if (statement.target->kind == Expr::Kind::Member) {
      assigns_members_ = true;
    } else {
      check_names(*statement.target);
    }
    if (accept("=")) {
      statement.value = sequence();
    } else {
      read_body(statement.body, statement.offset, {"endset"});
    }
  }

  ExprPtr read_name(std::string_view what) {
    const Token& token = expect(Token::Kind::Name, what);
    return variable(token.text, token.offset);
  }

  void read_parameters(Signature& signature) {
    std::set<Slot> seen;
    expect("(");
    for (; !accept(")"); accept(",")) {
      const ExprPtr name = read_name("a parameter");
      check_names(*name);
      if (!seen.insert(name->slot).second) {
        throw SyntaxError(fmt::format("two parameters are called '{}'", name->name.text),
                          name->begin);
      }
      signature.parameters.push_back(
          {name->name, name->slot, accept("=") ? expression() : nullptr});
    }
  }

  void read_function_body(Statement& statement, std::string_view end) {
    const size_t varargs = uses(kVarargsSlot);
    const size_t kwargs = uses(kKwargsSlot);
    const bool was_in_loop = std::exchange(in_loop_, false);
    read_body(statement.body, statement.offset, {end});
    in_loop_ = was_in_loop;
    Signature& signature = *statement.signature;
    signature.takes_varargs = uses(kVarargsSlot) > varargs;
    signature.takes_kwargs = uses(kKwargsSlot) > kwargs;
    for (const Parameter& parameter : signature.parameters) {
      if (parameter.slot == kVarargsSlot) signature.takes_varargs = false;
      if (parameter.slot == kKwargsSlot) signature.takes_kwargs = false;
    }
  }

  void read_macro(Statement& statement) {
    statement.kind = Statement::Kind::Macro;
    statement.target = read_name("the macro's name");
    check_names(*statement.target);
    statement.signature = std::make_unique<Signature>();
    statement.signature->name = statement.target->name.text;
    read_parameters(*statement.signature);
    read_function_body(statement, "endmacro");
  }

  void read_call(Statement& statement) {
    statement.kind = Statement::Kind::Call;
    statement.signature = std::make_unique<Signature>();
    statement.signature->name = "caller";
    if (sees("(")) read_parameters(*statement.signature);
    statement.value = called(read_name("a macro's name"), statement.offset);
    read_function_body(statement, "endcall");
  }

  void read_filter(Statement& statement) {
    constexpr std::string_view kBody = "(body)";  // No template can spell this name.
    statement.kind = Statement::Kind::Filter;
    statement.target = variable(kBody, statement.offset);
    statement.value = variable(kBody, statement.offset);
    do {
      statement.value = filtered(std::move(statement.value), statement.offset);
    } while (accept("|"));
    read_body(statement.body, statement.offset, {"endfilter"});
  }

  bool in_loop_ = false;
  bool assigns_members_ = false;
};

}  // namespace

Program parse_template(std::string_view source) { return TemplateParser(source).program(); }

}  // namespace wgk::lang
