#include "cases/references/window.h"

#include <algorithm>
#include <cmath>

#include "wgk/error.h"

namespace wgk::cases {
namespace {

Window::Axes three_axes(std::span<const int64_t> values, int64_t missing) {
  if (values.size() > 3) throw RequestError("the reference takes at most three spatial axes");
  Window::Axes axes{missing, missing, missing};
  std::ranges::copy_backward(values, axes.end());
  return axes;
}

Shape integers_or_none(const Json& attributes, std::string_view name) {
  const Json* list = attributes.find(name);
  return list != nullptr ? list->integers() : Shape();
}

}  // namespace

Window::Window(const Shape& shape, const Shape& kernel_shape, const Json& attributes)
    : input(three_axes(std::span(shape).subspan(std::min<size_t>(shape.size(), 2)), 1)),
      kernel(three_axes(kernel_shape, 1)),
      strides(three_axes(integers_or_none(attributes, "strides"), 1)),
      dilations(three_axes(integers_or_none(attributes, "dilations"), 1)) {
  const Shape pads = integers_or_none(attributes, "pads");
  pad_begin = three_axes(std::span(pads).first(pads.size() / 2), 0);
  pad_end = three_axes(std::span(pads).last(pads.size() / 2), 0);
  const std::string mode = attributes.string_or("auto_pad", "NOTSET");
  const bool round_up = integer_attribute(attributes, "ceil_mode", 0) != 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    const int64_t stride = std::max<int64_t>(strides[axis], 1);
    const int64_t span = (kernel[axis] - 1) * dilations[axis] + 1;
    if (mode.starts_with("SAME")) {
      output[axis] = (input[axis] + stride - 1) / stride;
      const int64_t total = std::max<int64_t>((output[axis] - 1) * stride + span - input[axis], 0);
      pad_begin[axis] = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
      pad_end[axis] = total - pad_begin[axis];
      continue;
    }
    const double steps = static_cast<double>(input[axis] + pad_begin[axis] + pad_end[axis] - span) /
                         static_cast<double>(stride);
    // ONNX divides toward zero, which counts where the window is larger than the padded input.
    const bool up = round_up || (steps < 0 && input[axis] > 0);
    output[axis] = static_cast<int64_t>(up ? std::ceil(steps) : std::floor(steps)) + 1;
    while (round_up && (output[axis] - 1) * stride >= input[axis] + pad_begin[axis]) --output[axis];
  }
}

Window::Axes Window::corner(int64_t position) const {
  Axes start{};
  for (size_t axis = 3; axis-- > 0; position /= output[axis]) {
    start[axis] = position % output[axis] * strides[axis] - pad_begin[axis];
  }
  return start;
}

}  // namespace wgk::cases
