#include <algorithm>
#include <cmath>
#include <limits>

#include "cases/references/pool.h"

namespace wgk::cases::ai_onnx_maxpool {
namespace {

Reference reference_of(const Operands& operands) {
  const bool half = operands.input("x").dtype == DType::Float16;
  const double lowest = half ? -65504 : std::numeric_limits<float>::lowest();
  return pool(operands, [=](const std::vector<double>& values, const Window&, int64_t) {
    const auto nan = std::ranges::find_if(values, [](double v) { return std::isnan(v); });
    return Expected{values.empty()        ? lowest
                    : nan != values.end() ? *nan
                                          : std::ranges::max(values)};
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_maxpool
