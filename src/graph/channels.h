// Calls whose result has channels that each come from a slice of constant weights, and one bias.
#pragma once

#include "graph/catalog.h"

namespace wgk::graph {

/// Such a call, as its package's `channels` describes it.
struct Weighted {
  /// Nothing unless the host can read the weights and the bias, and the call has only one other
  /// input, and no epilogue.
  static std::optional<Weighted> of(const Model& model, const Node& node);

  /// The bias of each channel, which is 0 where there is none.
  std::vector<double> biases(const Model& model) const;
  void set_biases(Model& model, Node& node, const std::vector<double>& biases) const;

  /// Of the weights that are present. The result is linear in the first.
  std::vector<size_t> weight_ports;
  /// Without one, the call is only ever split.
  std::optional<size_t> bias_port;
  ValueId weights = kAbsent;  ///< The first.
  ValueId bias = kAbsent;
  int64_t count = 0;
  size_t weights_axis = 0;
  size_t result_axis = 0;
};

/// Sets the attribute that counts the call's channels, if it has one.
void set_channel_count(Node& call, int64_t count);

/// The largest weight that the call can bind.
uint64_t binding_limit(const Node& call);

/// The elements of a constant that the host can read.
std::vector<double> reals_of(const ValueInfo& constant);

}  // namespace wgk::graph
