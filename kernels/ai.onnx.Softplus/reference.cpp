#include <algorithm>
#include <cmath>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_softplus {
namespace {

double formula(double v, double, double) {
  return std::max(v, 0.0) + std::log1p(std::exp(-std::abs(v)));
}

double scaled(double v, double beta, double threshold) {
  return beta * v > threshold ? v : formula(beta * v, 0, 0) / beta;
}

}  // namespace

OpReference definition() {
  OpReference op = unary_op("Softplus", formula);
  op.functions.emplace("ScaledSoftplus", scaled);
  return op;
}

}  // namespace wgk::cases::ai_onnx_softplus
