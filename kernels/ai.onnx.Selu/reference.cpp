#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_selu {

OpReference definition() {
  return unary_op("Selu",
                  [](double x, double alpha, double gamma) {
                    return gamma * (x < 0 ? alpha * std::expm1(x) : x);
                  },
                  {.alpha = 1.67326319, .beta = 1.05070102, .attributes = {"alpha", "gamma"}});
}

}  // namespace wgk::cases::ai_onnx_selu
