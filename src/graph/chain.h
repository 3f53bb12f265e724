// A chain of scalar steps as the attributes that a package takes it in. docs/kernels.md has their
// form.
#pragma once

#include "graph/model.h"

namespace wgk::graph {

/// What wgk.Chain has room for.
inline constexpr size_t kMostChainOperands = 6;
inline constexpr size_t kMostChainNumbers = 16;
inline constexpr size_t kMostChainSteps = 24;
inline constexpr size_t kMostChainAxes = 8;

struct Chain {
  /// `first`, if it is not absent, becomes x0. Small constants become numbers.
  Chain(const Model& model, const std::vector<ScalarStep>& steps, ValueId first = kAbsent);

  bool fits() const;
  /// Sets "chain" and "numbers".
  void add_to(Values& attributes) const;

  std::vector<ValueId> operands;
  std::vector<double> numbers;
  Value::List steps;
};

/// The steps of a recorded call of wgk.Chain, with a new value for each result but the last. Empty
/// unless it is a plain chain over dense operands.
std::vector<ScalarStep> steps_of_call(Model& model, const Node& call);

}  // namespace wgk::graph
