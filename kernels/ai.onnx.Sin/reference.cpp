#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_sin {

OpReference definition() {
  return unary_op("Sin", [](double x, double, double) { return std::sin(x); });
}

}  // namespace wgk::cases::ai_onnx_sin
