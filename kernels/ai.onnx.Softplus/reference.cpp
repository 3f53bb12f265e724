#include <algorithm>
#include <cmath>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_softplus {
namespace {

double formula(double v, double, double) {
  return std::max(v, 0.0) + std::log1p(std::exp(-std::abs(v)));
}

}  // namespace

OpReference definition() { return unary_op("Softplus", formula); }

}  // namespace wgk::cases::ai_onnx_softplus
