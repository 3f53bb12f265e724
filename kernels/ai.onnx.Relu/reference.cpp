#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_relu {
namespace {

double formula(double v, double, double) { return v <= 0 ? 0 : v; }

}  // namespace

OpReference definition() { return unary_op("Relu", formula); }

}  // namespace wgk::cases::ai_onnx_relu
