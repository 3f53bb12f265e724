#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_softsign {

OpReference definition() {
  return unary_op("Softsign", [](double x, double, double) { return x / (1 + std::abs(x)); });
}

}  // namespace wgk::cases::ai_onnx_softsign
