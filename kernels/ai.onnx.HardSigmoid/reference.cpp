#include <algorithm>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_hardsigmoid {
namespace {

double formula(double v, double alpha, double beta) {
  return std::clamp(alpha * v + beta, 0.0, 1.0);
}

}  // namespace

OpReference definition() { return unary_op("HardSigmoid", formula, {.alpha = 0.2, .beta = 0.5}); }

}  // namespace wgk::cases::ai_onnx_hardsigmoid
