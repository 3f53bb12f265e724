#include "graph/rules.h"

#include <algorithm>
#include <sstream>

#include "base/fail.h"

namespace wgk::graph {
namespace {

constexpr int64_t kRulesVersion = 1;
constexpr size_t kMostPatternNodes = 64;

std::vector<std::string> names_in(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  return {std::istream_iterator<std::string>(words), {}};
}

NodePattern read_pattern(const Json& json) {
  const std::string& text = json.string();
  const size_t equals = text.find(" = ");
  const size_t open = text.find('(');
  if (equals == 0 || equals >= open || open == std::string::npos || !text.ends_with(')')) {
    json.fail(fmt::format("a node is written like \"y = Conv(x, w)\", got {}", json_quote(text)));
  }
  const std::string op = text.substr(equals + 3, open - equals - 3);
  NodePattern pattern{op.find('.') == std::string::npos ? "ai.onnx." + op : op,
                      names_in(text.substr(open + 1, text.size() - open - 2)),
                      names_in(text.substr(0, equals))};
  if (pattern.outputs.empty()) json.fail("a node needs an output");
  return pattern;
}

std::optional<OpsetRange> read_opsets(const Json& owner) {
  const Json* json = owner.find("opsets");
  if (json == nullptr) return std::nullopt;
  json->allow_keys("\"opsets\"", {"first", "last"});
  const auto bound = [&](std::string_view key, int fallback) {
    return static_cast<int>(std::clamp<double>(json->number_or(key, fallback), 0, INT32_MAX));
  };
  return OpsetRange{bound("first", 1), bound("last", INT32_MAX)};
}

Formulas read_formulas(const Json& owner, std::string_view key,
                       package::ParsedExpressions& parsed) {
  Formulas formulas;
  for (const Json& entry : owner.members_of(key))
    formulas.push_back({entry.key(), {entry, parsed}});
  return formulas;
}

Rule read_rule(const Json& json, package::ParsedExpressions& parsed) {
  json.allow_keys("a rule", {"nodes", "opsets", "derive", "when", "attrsOf", "attrs", "tensors"});
  Rule rule{.opsets = read_opsets(json).value_or(OpsetRange()),
            .derives = read_formulas(json, "derive", parsed),
            .attributes = read_formulas(json, "attrs", parsed),
            .tensors = read_formulas(json, "tensors", parsed)};
  for (const Json& node : json.at("nodes").items()) rule.nodes.push_back(read_pattern(node));
  if (rule.nodes.empty() || rule.nodes.size() > kMostPatternNodes) {
    json.fail(fmt::format("a rule has from 1 to {} nodes", kMostPatternNodes));
  }
  for (const Json& guard : json.items_of("when")) rule.when.emplace_back(guard, parsed);
  rule.attributes_of = json.string_or("attrsOf", rule.nodes[0].outputs[0]);
  return rule;
}

}  // namespace

Rules Rules::read(const package::Source& source) {
  const auto text = source.read(kRulesFile);
  if (!text) return {};
  const Json json = Json::parse(*text, source.label(kRulesFile), 1 << 16);
  if (const Json& version = json.at("version"); version.integer() > kRulesVersion) {
    version.fail(fmt::format("this file has version {}; wgk reads up to {}", version.integer(),
                             kRulesVersion));
  }
  json.allow_keys(kRulesFile, {"version", "opsets", "ignores", "dtypes", "commutes", "epilogue",
                               "flops", "replaces"});
  package::ParsedExpressions parsed;
  Rules rules{.opsets = read_opsets(json),
              .dtypes = read_formulas(json, "dtypes", parsed),
              .commutes = json.boolean_or("commutes", false)};
  if (const Json* names = json.find("ignores")) rules.ignored_attributes = names->strings();
  if (const Json* operands = json.find("epilogue")) rules.epilogue = operands->strings();
  if (const Json* flops = json.find("flops")) rules.flops.emplace(*flops, parsed);
  for (const Json& rule : json.items_of("replaces")) {
    rules.replaces.push_back(read_rule(rule, parsed));
  }
  return rules;
}

Value to_attribute(const lang::Value& value) {
  if (value.is_boolean()) return value.is_true();
  if (value.is_number()) return value.as_number();
  if (value.is_string()) return value.as_string();
  if (value.is_nothing()) return {};
  Value::List items;
  for (const lang::Value& item : value.as_list()) items.push_back(to_attribute(item));
  return Value(std::move(items));
}

}  // namespace wgk::graph
