// The geometry of a convolution or a pool, worked out apart from the manifests.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "cases/reference.h"

namespace wgk::cases {

/// Always three axes: those that a tensor lacks come first, and have size 1.
struct Window {
  using Axes = std::array<int64_t, 3>;

  /// `shape` is the input's, with batch and channels. Reads the ONNX attributes.
  Window(const Shape& shape, const Shape& kernel_shape, const Json& attributes);

  int64_t taps() const { return kernel[0] * kernel[1] * kernel[2]; }
  int64_t input_plane() const { return input[0] * input[1] * input[2]; }
  int64_t output_plane() const { return output[0] * output[1] * output[2]; }
  /// Where the window of one element of an output plane starts. Negative in the padding.
  Axes corner(int64_t position) const;

  /// Calls `visit(tap, index in the input's plane)` for each tap. One in the padding has no index.
  template <class Visit>
  void for_each_tap(int64_t position, const Visit& visit) const {
    const Axes start = corner(position);
    for (int64_t tap = 0; tap < taps(); ++tap) {
      const Axes steps{tap / (kernel[1] * kernel[2]), tap / kernel[2] % kernel[1], tap % kernel[2]};
      int64_t index = 0;
      bool inside = true;
      for (size_t axis = 0; axis < 3; ++axis) {
        const int64_t at = start[axis] + steps[axis] * dilations[axis];
        inside = inside && at >= 0 && at < input[axis];
        index = index * input[axis] + at;
      }
      visit(tap, inside ? std::optional(index) : std::nullopt);
    }
  }

  Axes input, kernel, strides, dilations, pad_begin{}, pad_end{}, output{};
};

}  // namespace wgk::cases
