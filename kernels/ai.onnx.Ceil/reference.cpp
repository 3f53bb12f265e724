#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_ceil {

OpReference definition() {
  return unary_op("Ceil", [](double x, double, double) { return std::ceil(x); });
}

}  // namespace wgk::cases::ai_onnx_ceil
