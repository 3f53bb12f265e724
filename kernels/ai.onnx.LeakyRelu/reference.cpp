#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_leakyrelu {
namespace {

double formula(double v, double alpha, double) { return v < 0 ? alpha * v : v; }

}  // namespace

OpReference definition() { return unary_op("LeakyRelu", formula, {.alpha = 0.01}); }

}  // namespace wgk::cases::ai_onnx_leakyrelu
