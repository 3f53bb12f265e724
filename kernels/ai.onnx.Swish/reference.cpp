#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_swish {

OpReference definition() {
  return unary_op("Swish", [](double x, double alpha, double) { return x * logistic(alpha * x); },
                  {.alpha = 1});
}

}  // namespace wgk::cases::ai_onnx_swish
