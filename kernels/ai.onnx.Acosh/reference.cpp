#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_acosh {

OpReference definition() {
  return unary_op("Acosh", [](double x, double, double) { return std::acosh(x); });
}

}  // namespace wgk::cases::ai_onnx_acosh
