#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_celu {

OpReference definition() {
  return unary_op(
      "Celu",
      [](double x, double alpha, double) { return x < 0 ? alpha * std::expm1(x / alpha) : x; },
      {.alpha = 1});
}

}  // namespace wgk::cases::ai_onnx_celu
