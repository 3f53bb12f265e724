#include "package/formula.h"

#include "base/fail.h"
#include "package/manifest.h"

namespace wgk::package {
namespace {

class LocatedEvalError : public lang::EvalError {
 public:
  using EvalError::EvalError;
};

lang::Expression parse_at(const Json& json) {
  try {
    return lang::Expression::parse(json.string());
  } catch (const PackageError& error) {
    json.fail(error.what());
  }
}

std::shared_ptr<const ParsedExpression> parse_once(const Json& json, ParsedExpressions& parsed) {
  // Each use checks the expression's names in that place.
  constexpr size_t kCheckCostPerByte = 4;
  parsed.allowance.charge(json, kCheckCostPerByte * json.string().size());
  const auto found = parsed.by_text.find(json.string());
  if (found != parsed.by_text.end()) return found->second;
  parsed.allowance.charge_parsing(json);
  auto result = std::make_shared<ParsedExpression>(ParsedExpression{parse_at(json), {}});
  for (const std::string& name : result->expression.foreign_functions()) {
    const auto builtin = find_builtin(lang::Name(name));
    if (builtin != Builtin::F16Ok && builtin != Builtin::F16Allowed &&
        name != parsed.own_function) {
      json.fail(fmt::format("unknown function {}", json_quote(name)));
    }
  }
  for (const std::string& name : result->expression.variables()) {
    result->variables.emplace_back(name);
  }
  return parsed.by_text[json.string()] = std::move(result);
}

}  // namespace

Formula::Formula(const Json& json, ParsedExpressions& parsed) : where_(json.where()) {
  if (json.is_string()) {
    parsed_ = parse_once(json, parsed);
  } else if (json.is_list()) {
    for (const Json& item : json.items()) parts_.emplace_back(item, parsed);
  } else if (json.is_object()) {
    keys_.emplace();
    for (const Json& member : json.members()) {
      keys_->push_back(member.key());
      parts_.emplace_back(member, parsed);
    }
  } else {
    parsed_ = std::make_shared<ParsedExpression>(
        ParsedExpression{lang::Expression::literal(lang::Value::from(json.value())), {}});
  }
}

lang::Value Formula::evaluate(const lang::Scope& scope) const {
  if (parsed_) {
    try {
      return parsed_->expression.evaluate(scope);
    } catch (const LocatedEvalError&) {
      throw;
    } catch (const lang::EvalError& error) {
      fail<LocatedEvalError>("{}: {}", where_.text(), error.what());
    }
  }
  if (keys_) {
    lang::Object members;
    for (size_t i = 0; i < parts_.size(); ++i) {
      scope.budget().spend_on_member((*keys_)[i]);
      members.emplace_back((*keys_)[i], parts_[i].evaluate(scope));
    }
    return lang::Value::object(std::move(members));
  }
  scope.budget().spend(lang::kStepsPerAllocation);
  lang::List items;
  for (const Formula& part : parts_) items.push_back(part.evaluate(scope));
  return lang::Value::list(std::move(items));
}

}  // namespace wgk::package
