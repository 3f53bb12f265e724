// What the references of Resize and GridSample share.
#pragma once

#include <algorithm>
#include <vector>

#include "cases/reference.h"

namespace wgk::cases {

struct Tap {
  int64_t position;
  double weight;
};

/// `a` is the parameter of the mode cubic.
inline double filter_weight(std::string_view mode, double distance, double a) {
  const double d = std::abs(distance);
  if (mode != "cubic") return std::max(1 - d, 0.0);
  if (d < 1) return (a + 2) * d * d * d - (a + 3) * d * d + 1;
  return d < 2 ? a * (d * d * d - 5 * d * d + 8 * d - 4) : 0;
}

/// Each tap of an axis whose steps are `stride`, with each of those of the axes after it.
inline std::vector<Tap> crossed(const std::vector<Tap>& outer, int64_t stride,
                                const std::vector<Tap>& inner) {
  std::vector<Tap> taps;
  for (const Tap& a : outer) {
    for (const Tap& b : inner)
      taps.push_back({a.position * stride + b.position, a.weight * b.weight});
  }
  return taps;
}

inline Expected interpolated(const HostTensor& x, int64_t start, const std::vector<Tap>& taps,
                             std::string_view mode) {
  Expected sum;
  for (const Tap& tap : taps) {
    const double value = at(x, start + tap.position);
    sum.add(tap.weight * value);
    // A small weight is no more accurate than a large one.
    sum.magnitude += std::abs(value) / static_cast<double>(taps.size());
  }
  return mode == "nearest" ? Expected{sum.value} : sum;
}

}  // namespace wgk::cases
