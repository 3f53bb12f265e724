// The rewrites of an analysed model, each in a file of its name, in the order that `optimise` has.
#pragma once

#include "graph/catalog.h"

namespace wgk::graph {

/// Drops the nodes whose outputs are constants already, or are never read.
void prune(Model& model);

/// Takes out the nodes that read only constants, as a model with no inputs. Its outputs, which have
/// the same numbers in both, are for the caller to make into constants. A matrix that is read both
/// as it is and transposed stays one weight. One too large for a binding is transposed on the host.
Model split_off_constant_nodes(Model& model, uint64_t binding_limit);

/// Moves a constant factor or bias for each channel into the weights of the call before it.
void fold_scales(Model& model);

/// Makes several calls and a Concat of one whose weights are too large for a binding.
void split_weights(Model& model);

/// Makes one call of those that differ only in their constant weights, as Q, K and V do.
void merge_siblings(Model& model);

/// A Concat that adds a part to an earlier one's reads that one's result, and so may share its
/// buffer.
void nest_concats(Model& model);

/// Replaces the nodes that a package's rule names by one call of it.
void fuse_patterns(Model& model, Catalog& catalog);

/// Joins element-wise nodes into chains. One that reads a strided view, or writes a part of a
/// Concat, becomes a chain even on its own.
void fuse_chains(Model& model, Catalog& catalog);

/// Makes each chain that can be one the epilogue of the call before it.
void fuse_epilogues(Model& model);

/// All the fusions.
void fuse(Model& model, Catalog& catalog);

/// For passes that replace several nodes by one, which stands where the last of them stood.
class Rewriter {
 public:
  explicit Rewriter(Model& model);
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  /// Removes the nodes that were replaced.
  ~Rewriter();

  /// Null for an input or a constant.
  Node* producer_of(ValueId value) const;
  int readers_of(ValueId value) const { return readers_[value]; }
  /// Whether nothing but these nodes reads what `producer` gives. Nodes after the last of them may
  /// read those values that are `kept`.
  bool only_readers(const Node& producer, std::span<const Node* const> nodes,
                    const std::vector<ValueId>& kept = {}) const;
  /// The last of `nodes` becomes `fused`, with all of them as its parts.
  Node& replace(std::vector<const Node*> nodes, Node fused);

 private:
  void count(const Node& node, int change);

  Model& model_;
  std::vector<int> readers_;
  std::vector<int> producers_;
};

}  // namespace wgk::graph
