#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_sinh {

OpReference definition() {
  return unary_op("Sinh", [](double x, double, double) { return std::sinh(x); });
}

}  // namespace wgk::cases::ai_onnx_sinh
