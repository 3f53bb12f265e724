#include <cmath>

#include "cases/references/pool.h"

namespace wgk::cases::ai_onnx_maxpool {
namespace {

Reference reference_of(const Operands& operands) {
  return pool(operands, [](const auto& values, const Window&, int64_t) {
    double largest = -HUGE_VAL;
    for (const double value : values) largest = value > largest ? value : largest;
    return Expected{largest};
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_maxpool
