#include <algorithm>
#include <limits>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_clip {
namespace {

double formula(double v, double low, double high) { return std::min(std::max(v, low), high); }

Reference reference_of(const Operands& operands) {
  const auto bound = [&](std::string_view name, double absent) {
    const HostTensor* tensor = operands.optional(name);
    return tensor != nullptr ? at(*tensor, 0) : absent;
  };
  const double low = bound("min", -std::numeric_limits<double>::infinity());
  const double high = bound("max", std::numeric_limits<double>::infinity());
  const HostTensor* input = &operands.input("input");
  return one_flop_each("output", input->size(), [=](int64_t index) -> Expected {
    return {formula(at(*input, index), low, high), 0};
  });
}

}  // namespace

OpReference definition() { return {reference_of, {{"Clip", formula}}}; }

}  // namespace wgk::cases::ai_onnx_clip
