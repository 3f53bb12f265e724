#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_reciprocal {

OpReference definition() {
  return unary_op("Reciprocal", [](double x, double, double) { return 1 / x; });
}

}  // namespace wgk::cases::ai_onnx_reciprocal
