// Finding the values that are sure to equal an earlier one, as the analysis goes through a model.
// Exporters write each constant, shape and mask anew wherever it is used.
#pragma once

#include <unordered_map>

#include "graph/model.h"

namespace wgk::graph {

class Aliases {
 public:
  explicit Aliases(const Model& model) : model_(model) {}

  /// Makes the node read the earliest value that equals each of its inputs.
  void redirect(Node& node);
  /// Notes what the outputs of an analysed node equal.
  void note(const Node& node);

 private:
  ValueId earliest(ValueId value);
  bool changes_nothing(const Node& node) const;

  const Model& model_;
  std::unordered_map<ValueId, ValueId> earliest_;
  std::unordered_map<std::string, std::vector<ValueId>> by_meaning_;
};

}  // namespace wgk::graph
