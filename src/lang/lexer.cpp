#include "lang/lexer.h"

#include <fmt/core.h>

#include <algorithm>

#include "lang/characters.h"
#include "lang/errors.h"
#include "lang/limits.h"
#include "lang/value.h"

namespace wgk::lang {
namespace {

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  std::vector<Token> expression() && {
    tokens_.reserve(std::min(source_.size() / 2 + 2, kMaxTokens));
    while (skip_space()) read_token();
    return finish();
  }

  std::vector<Token> whole_template() && {
    while (rest().starts_with(kByteOrderMark)) at_ += kByteOrderMark.size();
    start_ = at_;
    if (source_.ends_with('\n')) source_.remove_suffix(1);
    while (read_text()) read_tag();
    return finish();
  }

 private:
  std::string_view rest() const { return source_.substr(at_); }
  char byte_at(size_t position) const {
    return position < source_.size() ? source_[position] : '\0';
  }

  /// False at the end of the source.
  bool skip_space() {
    at_ = skip(source_, at_, is_space);
    return at_ < source_.size();
  }

  void emit(Token::Kind kind, size_t end) {
    if (tokens_.size() >= kMaxTokens) {
      throw SyntaxError(limit_message("tokens", kMaxTokens), at_);
    }
    tokens_.push_back({kind, static_cast<uint32_t>(at_), source_.substr(at_, end - at_)});
    at_ = end;
  }

  std::vector<Token> finish() {
    emit(Token::Kind::End, at_);
    return std::move(tokens_);
  }

  /// Reads up to the next tag. False if there is none.
  bool read_text() {
    size_t tag = source_.find('{', at_);
    while (tag != std::string_view::npos &&
           std::string_view("{%#").find(byte_at(tag + 1)) == std::string_view::npos) {
      tag = source_.find('{', tag + 1);
    }
    tag = std::min(tag, source_.size());
    size_t end = tag;
    if (byte_at(tag + 2) == '-') {
      end = skip_back(source_, tag, is_space);
    } else if (tag < source_.size() && byte_at(tag + 1) != '{') {
      const size_t indent = skip_back(source_, tag, is_blank);
      if (indent == start_ || source_[indent - 1] == '\n') end = indent;
    }
    if (end > at_) emit(Token::Kind::Text, end);
    at_ = tag;
    return tag < source_.size();
  }

  void read_tag() {
    const size_t open = at_;
    const char type = source_[open + 1];
    const size_t content = open + (byte_at(open + 2) == '-' ? 3 : 2);
    const bool strips = type == '#' ? skip_comment(content) : read_code(type == '{', content);
    if (strips) {
      skip_space();
    } else if (type != '{' && byte_at(at_) == '\n') {
      ++at_;
    }
  }

  // These two tell whether the tag ends with a '-'.

  bool skip_comment(size_t content) {
    const size_t close = source_.find("#}", content);
    if (close == std::string_view::npos) throw SyntaxError("this '{#' has no '#}'", at_);
    at_ = close + 2;
    return close > content && source_[close - 1] == '-';
  }

  bool read_code(bool prints, size_t content) {
    const size_t open = at_;
    const std::string_view closer = prints ? "}}" : "%}";
    emit(prints ? Token::Kind::OpenPrint : Token::Kind::OpenStatement, content);
    braces_ = 0;
    while (skip_space()) {
      const size_t dash = source_[at_] == '-' ? 1 : 0;
      // Inside an object literal, "}}" closes objects.
      if (rest().substr(dash).starts_with(closer) && (!prints || braces_ <= 0)) {
        emit(prints ? Token::Kind::ClosePrint : Token::Kind::CloseStatement, at_ + dash + 2);
        return dash != 0;
      }
      read_token();
    }
    throw SyntaxError(fmt::format("this '{}' has no '{}'", source_.substr(open, 2), closer), open);
  }

  void read_token() {
    const char c = source_[at_];
    if (is_digit(c)) return read_number();
    if (is_word(c)) return emit(Token::Kind::Name, skip(source_, at_, is_word));
    if (c == '"' || c == '\'') return read_string(c);
    for (const std::string_view pair : {"==", "!=", "<=", ">=", "//", "**"}) {
      if (c == pair[0] && byte_at(at_ + 1) == pair[1]) return emit(Token::Kind::Symbol, at_ + 2);
    }
    if (std::string_view("()[]{},.:|<>+-~*/%=").find(c) == std::string_view::npos) {
      const Value character = Value::string(std::string(character_at(source_, at_)));
      throw SyntaxError("unexpected character " + character.describe(), at_);
    }
    braces_ += c == '{' ? 1 : c == '}' ? -1 : 0;
    emit(Token::Kind::Symbol, at_ + 1);
  }

  void read_number() {
    size_t end = skip(source_, at_, is_digit);
    const bool is_member = !tokens_.empty() && tokens_.back().text == ".";  // As in `a.0.1`.
    if (!is_member && byte_at(end) == '.' && is_digit(byte_at(end + 1))) {
      end = skip(source_, end + 1, is_digit);
    }
    emit(Token::Kind::Number, end);
  }

  void read_string(char quote) {
    size_t end = at_ + 1;
    while (end < source_.size() && source_[end] != quote) end += source_[end] == '\\' ? 2 : 1;
    if (end >= source_.size()) throw SyntaxError("this string has no closing quote", at_);
    emit(Token::Kind::String, end + 1);
  }

  std::string_view source_;
  size_t start_ = 0;
  size_t at_ = 0;
  int braces_ = 0;
  std::vector<Token> tokens_;
};

void append_utf8(std::string& out, uint32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr uint32_t kLeads[] = {0x00, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(kLeads[tail] | code >> (6 * tail));
  for (int i = tail - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

/// Reads the escape that follows a backslash off the front of `text`.
uint32_t take_escape(std::string_view& text, size_t offset) {
  constexpr std::string_view kLetters = "ntrbfv'\"\\";
  constexpr std::string_view kMeanings = "\n\t\r\b\f\v'\"\\";
  const char letter = text.front();
  if (const size_t found = kLetters.find(letter); found != std::string_view::npos) {
    text.remove_prefix(1);
    return static_cast<uint32_t>(kMeanings[found]);
  }
  const size_t size = letter == 'x' ? 2 : letter == 'u' ? 4 : 0;
  if (size == 0 || skip(text, 1, [](char c) { return digit_value(c) < 16; }) <= size) {
    throw SyntaxError(fmt::format("bad escape '\\{}'", shortened(text, size + 1)), offset);
  }
  uint32_t code = 0;
  for (const char c : text.substr(1, size))
    code = code * 16 + static_cast<uint32_t>(digit_value(c));
  text.remove_prefix(size + 1);
  return code;
}

}  // namespace

std::vector<Token> tokenize_expression(std::string_view source) {
  if (source.size() > kMaxSourceBytes) exceeded("bytes of source", kMaxSourceBytes);
  return Lexer(source).expression();
}

std::vector<Token> tokenize_template(std::string_view source) {
  return Lexer(source).whole_template();
}

std::string string_content(const Token& token) {
  std::string_view rest = token.text.substr(1, token.text.size() - 2);
  std::string content;
  for (size_t slash; (slash = rest.find('\\')) != std::string_view::npos;) {
    content += rest.substr(0, slash);
    rest.remove_prefix(slash + 1);
    uint32_t code = take_escape(rest, token.offset);
    if (code >> 10 == 0xD800 >> 10 && rest.starts_with("\\u")) {
      std::string_view after = rest.substr(1);
      if (const uint32_t low = take_escape(after, token.offset); low >> 10 == 0xDC00 >> 10) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        rest = after;
      }
    }
    append_utf8(content, code);
  }
  return content += rest;
}

}  // namespace wgk::lang
