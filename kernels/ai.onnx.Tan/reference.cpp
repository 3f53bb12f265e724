#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_tan {

OpReference definition() {
  return unary_op("Tan", [](double x, double, double) { return std::tan(x); });
}

}  // namespace wgk::cases::ai_onnx_tan
