#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_cos {

OpReference definition() {
  return unary_op("Cos", [](double x, double, double) { return std::cos(x); });
}

}  // namespace wgk::cases::ai_onnx_cos
