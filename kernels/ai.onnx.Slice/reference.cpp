#include <algorithm>

#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_slice {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* data = &operands.input("data");
  const auto starts = integers_named(operands, "starts");
  const auto ends = integers_named(operands, "ends");
  const auto axes = integers_named(operands, "axes", first_axes(starts.size()));
  const auto steps = integers_named(operands, "steps", Coordinates(starts.size(), 1));

  Shape shape = data->shape;
  Coordinates first(shape.size());
  Coordinates step(shape.size(), 1);
  for (size_t i = 0; i < starts.size(); ++i) {
    const size_t axis = axis_from(axes.at(i), shape);
    const int64_t size = shape.at(axis);
    if (size == 0) continue;
    step[axis] = std::clamp(steps.at(i), -size, size);
    const bool forward = step[axis] > 0;
    const auto position = [&](int64_t bound, int64_t least) {
      return std::clamp(bound < 0 ? bound + size : bound, least, forward ? size : size - 1);
    };
    first[axis] = position(starts[i], 0);
    const int64_t distance = position(ends.at(i), forward ? 0 : -1) - first[axis];
    const double count = std::ceil(static_cast<double>(distance) / static_cast<double>(step[axis]));
    shape[axis] = static_cast<int64_t>(std::max(count, 0.0));
  }
  const auto element = [=](Coordinates where) {
    for (size_t axis = 0; axis < where.size(); ++axis)
      where[axis] = first[axis] + where[axis] * step[axis];
    return element_at(*data, where);
  };
  return {
      {{"output", by_coordinates(shape, element)}}, 0, bytes_left_out(*data, element_count(shape))};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_slice
