#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_mish {

OpReference definition() {
  return unary_op("Mish",
                  [](double x, double, double) { return x * std::tanh(std::log1p(std::exp(x))); });
}

}  // namespace wgk::cases::ai_onnx_mish
