#include <algorithm>

#include "cases/references/pool.h"

namespace wgk::cases::ai_onnx_averagepool {
namespace {

/// The taps that lie in the input or in its stated padding. With ceil_mode some lie beyond both.
int64_t padded_taps(const Window& window, int64_t position) {
  const Window::Axes corner = window.corner(position);
  int64_t count = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    const int64_t room = window.input[axis] + window.pad_end[axis] - corner[axis];
    count *= std::min(window.kernel[axis], (room - 1) / window.dilations[axis] + 1);
  }
  return count;
}

Reference reference_of(const Operands& operands) {
  const bool with_padding = operands.integer("count_include_pad", 0) != 0;
  const int64_t divisor = operands.integer("divisor_override", 0);
  return pool(operands, [=](const auto& values, const Window& window, int64_t position) {
    if (divisor > 0) return mean_of(values, divisor);
    return mean_of(values, with_padding ? padded_taps(window, position) : std::ssize(values));
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_averagepool
