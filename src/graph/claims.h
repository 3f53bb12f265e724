// Which parts of a model to take on, when another runtime can run the rest on the CPU.
#pragma once

#include "graph/catalog.h"

namespace wgk::graph {

struct Declined {
  std::string node;
  std::string op;
  std::string reason;
};

struct Claims {
  /// Indices of nodes. No path leaves a group and comes back, so each can run as one node.
  std::vector<std::vector<size_t>> groups;
  std::vector<Declined> declined;
};

enum class Greed : uint8_t {
  All,         ///< Whatever can run.
  WholeModel,  ///< All of the model if that can run, and else what pays.
  WhatPays,    ///< The stretches that are expected to repay their copies.
};

Claims claim(const Model& model, Catalog& catalog, Greed greed);

/// One line on what stays on the CPU and why, of a model with so many nodes.
std::string summary_of(const std::vector<Declined>& declined, size_t nodes);

}  // namespace wgk::graph
