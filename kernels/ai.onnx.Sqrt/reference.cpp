#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_sqrt {

OpReference definition() {
  return unary_op("Sqrt", [](double x, double, double) { return std::sqrt(x); });
}

}  // namespace wgk::cases::ai_onnx_sqrt
