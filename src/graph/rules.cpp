#include "graph/rules.h"

#include <algorithm>
#include <sstream>

#include "base/fail.h"
#include "package/lower.h"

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
  const std::string& whole = json.string();
  const size_t mark = whole.find('?');
  const std::string text = whole.substr(0, mark);
  const size_t equals = text.find(" = ");
  const size_t open = text.find('(');
  // A space after the op, or one that is not ASCII's, would make a name that nothing matches.
  const bool is_ascii = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  if (equals == 0 || equals >= open || open == std::string::npos || !text.ends_with(')') ||
      text.find(' ', equals + 3) < open || !is_ascii) {
    json.fail(fmt::format("a node is written like \"y = Conv(x, w)\", got {}", json_quote(whole)));
  }
  const std::string op = text.substr(equals + 3, open - equals - 3);
  NodePattern pattern{op.find('.') == std::string::npos ? "ai.onnx." + op : op,
                      names_in(text.substr(open + 1, text.size() - open - 2)),
                      names_in(text.substr(0, equals))};
  if (pattern.outputs.empty()) json.fail("a node needs an output");
  if (mark == std::string::npos) return pattern;
  const bool names_one = mark + 1 < whole.size() || pattern.inputs.empty();
  pattern.otherwise = names_one ? whole.substr(mark + 1) : pattern.inputs[0];
  if (std::ranges::count(pattern.inputs, *pattern.otherwise) == 0) {
    json.fail("what follows the \"?\" must be one of the node's inputs");
  }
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

using Names = std::vector<std::string>;

bool is_among(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

void check_names(const package::Formula& formula, const Names& visible) {
  const auto refuse = [&](std::string_view kind, const std::string& name) {
    fail<PackageError>("{}: unknown {} {}", formula.where().text(), kind, json_quote(name));
  };
  for (const lang::Name& name : formula.variables()) {
    if (!is_among(visible, name.text)) refuse("name", name.text);
  }
  if (const lang::Expression* expression = formula.expression()) {
    // Those that a manifest has beyond the built-in ones need a device.
    for (const std::string& name : expression->foreign_functions()) {
      if (name != kSameSizes || !is_among(visible, "values")) refuse("function", name);
    }
  }
  for (const package::Formula& part : formula.parts()) check_names(part, visible);
}

class RulesReader {
 public:
  explicit RulesReader(const package::Manifest* manifest) : manifest_(manifest) {
    parsed_.own_function = kSameSizes;
  }

  Rules read(const Json& json) {
    json.allow_keys(kRulesFile,
                    {"$schema", "version", "opsets", "inputs", "outputs", "ignores", "dtypes",
                     "commutes", "epilogue", "views", "channels", "idle", "flops", "replaces"});
    Rules rules{.opsets = read_opsets(json),
                .dtypes = read_formulas(json, "dtypes", {"attrs"}),
                .commutes = json.boolean_or("commutes", false),
                .views = read_formulas(json, "views",
                                       {"attrs", "shape", "strides", "offset", "alignment"})};
    if (const Json* names = json.find("inputs")) rules.inputs = names->strings();
    if (const Json* names = json.find("outputs")) rules.outputs = names->strings();
    if (const Json* channels = json.find("channels")) rules.channels = read_channels(*channels);
    if (const Json* names = json.find("ignores")) rules.ignored_attributes = names->strings();
    if (const Json* operands = json.find("epilogue")) rules.epilogue = operands->strings();
    if (const Json* idle = json.find("idle")) rules.idle = read_formula(*idle, {"attrs"});
    if (const Json* flops = json.find("flops")) {
      rules.flops = read_formula(*flops, {"shapes", "attrs"});
    }
    for (const Json& name : json.items_of("inputs")) {
      if (manifest_ != nullptr && !name.string().ends_with('!') &&
          !takes_value(*manifest_, name.string()))
        check_input(name, name.string());
    }
    for (const Json& name : json.items_of("outputs")) check_output(name, name.string());
    for (const Json& view : json.members_of("views")) {
      if (manifest_ != nullptr && !manifest_->find_port(view.key())) check_input(view, view.key());
    }
    for (const Json& output : json.members_of("dtypes")) check_output(output, output.key());
    for (const Json& operand : json.items_of("epilogue")) check_input(operand, operand.string());
    for (const Json& rule : json.items_of("replaces")) rules.replaces.push_back(read_rule(rule));
    return rules;
  }

 private:
  Channels read_channels(const Json& json) {
    json.allow_keys("\"channels\"", {"axis", "weights", "along", "with", "bias", "count"});
    Channels channels{json.at("axis").integer(),
                      {json.at("weights").string()},
                      read_formula(json.at("along"), {"attrs", "rank"}),
                      json.string_or("bias", ""),
                      json.string_or("count", "")};
    for (const Json& port : json.items_of("with")) channels.weights.push_back(port.string());
    for (const std::string& port : channels.weights) check_input(json, port);
    if (!channels.bias.empty()) check_input(json.at("bias"), channels.bias);
    return channels;
  }

  Rule read_rule(const Json& json) {
    json.allow_keys("a rule", {"nodes", "opsets", "derive", "when", "attrsOf", "attrs", "tensors"});
    Rule rule{.nodes = read_nodes(json.at("nodes")),
              .opsets = read_opsets(json).value_or(OpsetRange())};
    Names visible(kRuleObjects.begin(), kRuleObjects.end());
    for (const Json& entry : json.members_of("derive")) {
      rule.derives.push_back({entry.key(), read_formula(entry, visible)});
      visible.push_back(entry.key());
    }
    for (const Json& each : json.items_of("when")) rule.when.push_back(read_formula(each, visible));
    rule.attributes = read_formulas(json, "attrs", visible);
    rule.tensors = read_formulas(json, "tensors", visible);
    rule.attributes_of = json.string_or("attrsOf", rule.nodes[0].outputs[0]);
    const auto first_output = [](const NodePattern& node) { return node.outputs[0]; };
    if (std::ranges::count(rule.nodes, rule.attributes_of, first_output) == 0) {
      json.at("attrsOf").fail("no node has the first output " + json_quote(rule.attributes_of));
    }
    for (const Json& tensor : json.members_of("tensors")) check_input(tensor, tensor.key());
    for (const Json& attribute : json.members_of("attrs")) check_attribute(attribute);
    return rule;
  }

  std::vector<NodePattern> read_nodes(const Json& json) const {
    const std::vector<Json>& items = json.items();
    if (items.empty() || items.size() > kMostPatternNodes) {
      json.fail(fmt::format("a rule has from 1 to {} nodes", kMostPatternNodes));
    }
    std::vector<NodePattern> nodes(items.size());
    Names read_later;
    for (size_t i = items.size(); i-- > 0;) {
      const NodePattern& node = nodes[i] = read_pattern(items[i]);
      if (i + 1 < items.size() && !is_among(read_later, node.outputs[0])) {
        items[i].fail("no later node reads " + json_quote(node.outputs[0]));
      }
      read_later.insert(read_later.end(), node.inputs.begin(), node.inputs.end());
    }
    if (nodes.back().otherwise) items.back().fail("the last node cannot be optional");
    for (const std::string& output : nodes.back().outputs) check_output(items.back(), output);
    return nodes;
  }

  package::Formula read_formula(const Json& json, const Names& visible) {
    package::Formula formula(json, parsed_);
    check_names(formula, visible);
    return formula;
  }

  Formulas read_formulas(const Json& owner, std::string_view key, const Names& visible) {
    Formulas formulas;
    for (const Json& entry : owner.members_of(key)) {
      formulas.push_back({entry.key(), read_formula(entry, visible)});
    }
    return formulas;
  }

  void check_input(const Json& place, const std::string& name) const {
    check_port(place, name, &package::Manifest::input);
  }
  void check_output(const Json& place, const std::string& name) const {
    check_port(place, name, &package::Manifest::output);
  }
  void check_port(const Json& place, const std::string& name,
                  size_t (package::Manifest::*find)(std::string_view) const) const {
    try {
      if (manifest_ != nullptr) (manifest_->*find)(name);
    } catch (const RequestError& error) {
      place.fail(error.what());
    }
  }

  /// A null removes one of the node's attributes, which the package need not have.
  void check_attribute(const Json& entry) const {
    if (manifest_ == nullptr || entry.is_null()) return;
    if (std::ranges::count(manifest_->attributes, entry.key(), &package::Attribute::name) == 0) {
      entry.fail(fmt::format("{} has no attribute {}", manifest_->name, json_quote(entry.key())));
    }
  }

  const package::Manifest* manifest_;
  package::ParsedExpressions parsed_;
};

}  // namespace

std::optional<Json> Rules::document(const package::Source& source) {
  if (!source.read(kRulesFile)) return std::nullopt;
  const auto parse = [&](const std::string& path) {
    const auto own = source.read(path);
    const auto text = own ? own : package::common_part(path);
    if (!text) fail<PackageError>("there is no file {}", json_quote(path));
    return Json::parse(*text, own ? source.label(path) : path, 1 << 16);
  };
  package::Allowance allowance;
  return package::resolve_includes(parse(kRulesFile), parse, allowance);
}

Rules Rules::read(const package::Source& source, const package::Manifest* manifest) {
  const std::optional<Json> found = document(source);
  if (!found) return {};
  const Json& json = *found;
  if (const Json& version = json.at("version"); version.integer() > kRulesVersion) {
    version.fail(fmt::format("this file has version {}; wgk reads up to {}", version.integer(),
                             kRulesVersion));
  }
  return RulesReader(manifest).read(json);
}

bool RuleScope::holds(const package::Formula& condition) const {
  try {
    return condition.evaluate(*this).is_true();
  } catch (const lang::EvalError&) {
    return false;
  }
}

bool takes_value(const package::Manifest& manifest, const std::string& name) {
  return std::ranges::count(manifest.attributes, name, &package::Attribute::name) > 0 ||
         std::ranges::count(manifest.args, name, &package::Arg::name) > 0;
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
