// The ops that compute nothing: each output is another way to walk the elements of one input.
#pragma once

#include "graph/host.h"

namespace wgk::graph {

/// Element [i, j...] is at offset + i * strides[0] + j * strides[1]...
struct View {
  /// Row-major. With symbols in the shape, only the shape means anything.
  static View dense(const Shape& shape);
  /// The corner of a dense tensor of the shape `capacity`.
  static View corner(Shape shape, const Shape& capacity);

  /// Whether it is the start of its buffer, in order.
  bool is_dense() const;
  /// With the size 1 on each axis along which it only repeats, so that it broadcasts to itself.
  View without_repeats() const;
  /// Repeated along its axes of size 1, and along new ones before its own.
  View expanded(const Shape& wanted) const;
  /// The same elements in the same order under another shape, if strides can say that.
  std::optional<View> reshaped(const Shape& wanted) const;
  /// Where the axes of `merged` are runs of this view's: the view with those runs put in `order`.
  std::optional<View> with_runs_in_order(const Shape& merged,
                                         const std::vector<int64_t>& order) const;
  /// Where the element with this row-major index is.
  int64_t place_of(int64_t index) const;

  Shape shape;
  std::vector<int64_t> strides;
  int64_t offset = 0;
};

/// As wgk.Chain takes it: with a stride for each of `rank` axes.
Value view_attribute(const View& view, size_t rank);

/// The first input has the elements, and the host must know the others. One member is set.
struct ViewOp {
  /// For an op that keeps the order of elements.
  Shape (*reshape)(const Application&) = nullptr;
  /// For any other: a view for each output, given that of the input.
  std::vector<View> (*restride)(const Application&, View source) = nullptr;
};

/// What a Gather of one index that the host knows becomes.
inline constexpr const char* kSelectOp = "select";

/// Null for any other op.
const ViewOp* find_view_op(std::string_view op_id);

/// The axis of a Transpose's input that each of its output's is.
std::vector<int64_t> order_of(const Application& transpose, size_t rank);

/// The shape of a Concat's result, and the axis along which it joins.
std::pair<Shape, size_t> joined_shape(const Application& concat);

}  // namespace wgk::graph
