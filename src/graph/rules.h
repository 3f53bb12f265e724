// A package's graph.json: which nodes of a model it stands for, and what it costs.
// docs/graph-rules.md describes the file.
#pragma once

#include <array>

#include "graph/model.h"
#include "package/formula.h"
#include "package/manifest.h"
#include "package/source.h"

namespace wgk::graph {

inline constexpr const char* kRulesFile = "graph.json";

/// The objects that a rule's expressions see, each with members by the names in its nodes.
inline constexpr std::array kRuleObjects{"attrs", "present", "shapes", "ranks", "varies", "values"};
/// The one function that they have beyond the built-in ones.
inline constexpr const char* kSameSizes = "sameSizes";

struct OpsetRange {
  int first = 1;
  int last = INT32_MAX;

  bool contains(int opset) const { return opset >= first && opset <= last; }
};

/// "y = Conv(x, w, bias)"
struct NodePattern {
  std::string op;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// Set if the node may be missing: the input for which its output then stands.
  std::optional<std::string> otherwise;
};

using Formulas = std::vector<Named<package::Formula>>;

/// Nodes that one call of the package may replace.
struct Rule {
  std::vector<NodePattern> nodes;  ///< Each after those that it reads from.
  OpsetRange opsets;
  Formulas derives;
  std::vector<package::Formula> when;
  std::string attributes_of;  ///< The output of the node whose attributes the call starts with.
  Formulas attributes;        ///< Over those. None removes one.
  Formulas tensors;           ///< Numbers that become inputs of one element.
};

/// Each channel of a call's result is linear in a slice of its weights, and has a bias.
struct Channels {
  int64_t axis = 0;  ///< Of the result.
  /// The result is linear in the first. The others have a slice for each channel too.
  std::vector<std::string> weights;
  package::Formula along;  ///< The axis of the weights, or none where all this does not hold.
  std::string bias;        ///< May be empty, as may the next.
  std::string count;       ///< The attribute that counts the channels.
};

struct Rules {
  /// Empty rules if the package has no such file. Throws PackageError with the file and line.
  /// With a manifest, the file may name only its ports and attributes.
  static Rules read(const package::Source& source, const package::Manifest* manifest = nullptr);

  /// The file, with what it includes. Nothing if there is none.
  static std::optional<Json> document(const package::Source& source);

  std::optional<OpsetRange> opsets;  ///< In which the op of the package's own id means the same.
  /// The ports, attributes and args for that op's operands, if they are not the ports in order.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> ignored_attributes;
  Formulas dtypes;  ///< Of outputs that the manifest leaves open, as ONNX's numbers.
  bool commutes = false;
  /// The inputs that a chain may use as operands, if the package takes one as its epilogue.
  std::optional<std::vector<std::string>> epilogue;
  std::optional<package::Formula> idle;  ///< When the output is the first input, unchanged.
  Formulas views;                        ///< By port, the condition under which it may be strided.
  std::optional<Channels> channels;
  std::optional<package::Formula> flops;
  std::vector<Rule> replaces;
};

/// What the expressions of graph.json see.
class RuleScope : public lang::Scope {
 public:
  RuleScope() : Scope(budget_) {}
  RuleScope(const RuleScope&) = delete;
  RuleScope& operator=(const RuleScope&) = delete;

  void set(std::string name, lang::Value value) {
    variables_.push_back({std::move(name), std::move(value)});
  }
  /// As with a guard, a condition that cannot be evaluated is false.
  bool holds(const package::Formula& condition) const;
  const lang::Value* find(const lang::Name& name) const override {
    return find_named(variables_, name.text);
  }

 private:
  lang::Budget budget_;
  std::vector<Named<lang::Value>> variables_;
};

/// Whether the package has an attribute or an arg of this name.
bool takes_value(const package::Manifest& manifest, const std::string& name);

/// The result of an expression, as an attribute.
Value to_attribute(const lang::Value& value);

}  // namespace wgk::graph
