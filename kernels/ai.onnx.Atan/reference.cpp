#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_atan {

OpReference definition() {
  return unary_op("Atan", [](double x, double, double) { return std::atan(x); });
}

}  // namespace wgk::cases::ai_onnx_atan
