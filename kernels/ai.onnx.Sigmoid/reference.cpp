#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_sigmoid {
namespace {

double formula(double v, double, double) { return logistic(v); }

}  // namespace

OpReference definition() { return unary_op("Sigmoid", formula); }

}  // namespace wgk::cases::ai_onnx_sigmoid
