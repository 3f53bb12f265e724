#include <algorithm>
#include <cmath>

#include "cases/references/pool.h"

namespace wgk::cases::ai_onnx_lppool {
namespace {

Reference reference_of(const Operands& operands) {
  const double p = operands.attributes.number_or("p", 2);
  return pool(operands, [p](const auto& values, const Window&, int64_t) {
    double largest = 0;  // Scaling by it keeps any power within a double.
    for (const double value : values) largest = std::max(largest, std::abs(value));
    const double scale = largest > 0 && std::isfinite(largest) ? largest : 1;
    double sum = 0;
    for (const double value : values) sum += std::pow(std::abs(value) / scale, p);
    const double norm = scale * std::pow(sum, 1 / p);
    return Expected{norm, std::isfinite(norm) ? norm / std::min(p, 1.0) : 0};
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_lppool
