// Calls whose result has channels that each come from a slice of constant weights, and one bias.
#pragma once

#include "graph/catalog.h"

namespace wgk::graph {

/// Such a call, as its package's `channels` describes it.
struct Weighted {
  /// Nothing unless the host can read the weights and the bias, and the call has no other input but
  /// its first, and no epilogue.
  static std::optional<Weighted> of(const Model& model, const Node& node);

  /// The bias of each channel, which is 0 where there is none.
  std::vector<double> biases(const Model& model) const;
  void set_biases(Model& model, Node& node, const std::vector<double>& biases) const;

  size_t weights_port = 0;
  size_t bias_port = 0;
  ValueId weights = kAbsent;
  ValueId bias = kAbsent;
  int64_t count = 0;
  size_t weights_axis = 0;
  size_t result_axis = 0;
};

/// The elements of a constant that the host can read.
std::vector<double> reals_of(const ValueInfo& constant);

}  // namespace wgk::graph
