#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_cosh {

OpReference definition() {
  return unary_op("Cosh", [](double x, double, double) { return std::cosh(x); });
}

}  // namespace wgk::cases::ai_onnx_cosh
