#include <cmath>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_tanh {
namespace {

double formula(double v, double, double) { return std::tanh(v); }

}  // namespace

OpReference definition() { return unary_op("Tanh", formula); }

}  // namespace wgk::cases::ai_onnx_tanh
