#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_asinh {

OpReference definition() {
  return unary_op("Asinh", [](double x, double, double) { return std::asinh(x); });
}

}  // namespace wgk::cases::ai_onnx_asinh
