#include <algorithm>

#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_pad {
namespace {

/// Where a coordinate outside an axis of `size` finds its element.
int64_t folded(const std::string& mode, int64_t outside, int64_t size) {
  if (mode == "edge") return std::clamp<int64_t>(outside, 0, size - 1);
  const int64_t period = mode == "wrap" ? size : std::max<int64_t>(2 * (size - 1), 1);
  const int64_t phase = (outside % period + period) % period;
  return phase < size ? phase : period - phase;
}

Reference reference_of(const Operands& operands) {
  const HostTensor* data = &operands.input("data");
  const std::string mode = operands.attributes.string_or("mode", "constant");
  const HostTensor* value = operands.optional("constant_value");
  const double filler = value != nullptr && value->size() > 0 ? at(*value, 0) : 0;
  const auto pads = integers_named(operands, "pads");
  const auto axes = integers_named(operands, "axes", first_axes(data->shape.size()));

  Shape shape = data->shape;
  for (size_t i = 0; i < axes.size(); ++i) {
    shape.at(axis_from(axes[i], shape)) += pads.at(i) + pads.at(axes.size() + i);
  }
  const auto element = [=](Coordinates where) {
    for (size_t i = 0; i < axes.size(); ++i) {
      const size_t axis = axis_from(axes[i], shape);
      const int64_t first = std::max<int64_t>(-pads[i], 0);
      const int64_t size = data->shape[axis] - first + std::min<int64_t>(pads[axes.size() + i], 0);
      const int64_t place = where[axis] - pads[i] - first;
      const bool inside = place >= 0 && place < size;
      if (!inside && mode == "constant") return filler;
      where[axis] = first + (inside ? place : folded(mode, place, size));
    }
    return element_at(*data, where);
  };
  return {
      {{"output", by_coordinates(shape, element)}}, 0, bytes_left_out(*data, element_count(shape))};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_pad
