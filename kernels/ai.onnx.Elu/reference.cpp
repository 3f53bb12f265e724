#include <cmath>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_elu {
namespace {

double formula(double v, double alpha, double) { return v < 0 ? alpha * std::expm1(v) : v; }

}  // namespace

OpReference definition() { return unary_op("Elu", formula, {.alpha = 1}); }

}  // namespace wgk::cases::ai_onnx_elu
