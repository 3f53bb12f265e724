// Where a value is best written, given who reads it.
#pragma once

#include "graph/catalog.h"
#include "graph/views.h"

namespace wgk::graph {

/// What would spare a copy. It is only a wish: any place for a value is right.
struct Wish {
  /// The Transpose that reads it, which would then give a dense tensor.
  std::vector<int64_t> order;
  /// Or the Concat, in whose result it would lie.
  const Node* concat = nullptr;
};

/// By value. The wishes point into the model.
std::vector<Wish> find_wishes(const Model& model);

/// A view of this shape that is dense once its axes are put in `order`.
View dense_in_order(const Shape& shape, const std::vector<int64_t>& order);

/// The shape of the Concat's result, and where in it a part of this shape starts. Nothing unless
/// the other parts have fixed lengths.
struct Joint {
  Shape whole;
  size_t axis = 0;
  int64_t start = 0;
};
std::optional<Joint> joint_of(const Model& model, const Node& concat, ValueId part,
                              const Shape& shape);

/// Whether the package's rules let this port have the view.
bool takes_view(const Node& call, size_t port, const View& view);

plan::Strides strides_of(const View& view, uint64_t capacity);

}  // namespace wgk::graph
