#include <algorithm>
#include <cmath>
#include <limits>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_clip {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double formula(double v, double low, double high) {
  if (std::isnan(low) || std::isnan(high)) return std::nan("");
  // Which of two zeros is the larger is left open, so adding 0 takes the sign off the result.
  return std::min(std::max(v, low), high) + 0.0;
}

double low_only(double v, double low, double) { return formula(v, low, kInfinity); }
double high_only(double v, double high, double) { return formula(v, -kInfinity, high); }
double identity(double v, double, double) { return v; }

Reference reference_of(const Operands& operands) {
  const auto bound = [&](std::string_view name, double absent) {
    const HostTensor* tensor = operands.optional(name);
    return tensor != nullptr ? at(*tensor, 0) : absent;
  };
  const double low = bound("min", -kInfinity);
  const double high = bound("max", kInfinity);
  const HostTensor* input = &operands.input("input");
  return one_flop_each("output", input->size(), [=](int64_t index) -> Expected {
    return {formula(at(*input, index), low, high), 0};
  });
}

}  // namespace

OpReference definition() {
  return {
      reference_of,
      {{"Clip", formula}, {"ClipLow", low_only}, {"ClipHigh", high_only}, {"Identity", identity}}};
}

}  // namespace wgk::cases::ai_onnx_clip
