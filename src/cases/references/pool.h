// What the references of the pools share.
#pragma once

#include <vector>

#include "cases/references/window.h"

namespace wgk::cases {

/// `reduce(values in the window, window, position)` gives one element.
template <class Reduce>
Reference pool(const Operands& operands, Reduce reduce) {
  const HostTensor* x = &operands.input("x");
  const Window window(x->shape, operands.attributes.at("kernel_shape").integers(),
                      operands.attributes);
  Reference reference;
  reference.outputs["y"] = [=](int64_t index) -> Expected {
    const int64_t first = index / window.output_plane() * window.input_plane();
    const int64_t position = index % window.output_plane();
    std::vector<double> values;
    window.for_each_tap(position, [&](int64_t /*tap*/, std::optional<int64_t> pixel) {
      if (pixel) values.push_back(at(*x, first + *pixel));
    });
    return reduce(values, window, position);
  };
  return reference;
}

inline Expected mean_of(const std::vector<double>& values, int64_t count) {
  Expected sum;
  for (const double value : values) sum.add(value / static_cast<double>(count));
  return sum;
}

}  // namespace wgk::cases
