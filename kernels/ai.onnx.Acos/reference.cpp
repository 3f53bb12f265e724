#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_acos {

OpReference definition() {
  return unary_op("Acos", [](double x, double, double) { return std::acos(x); });
}

}  // namespace wgk::cases::ai_onnx_acos
