#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_exp {

OpReference definition() {
  return unary_op("Exp", [](double x, double, double) { return std::exp(x); });
}

}  // namespace wgk::cases::ai_onnx_exp
