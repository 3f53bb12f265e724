#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_shrink {

OpReference definition() {
  return unary_op("Shrink",
                  [](double x, double bias, double lambd) {
                    return x < -lambd ? x + bias : x > lambd ? x - bias : 0;
                  },
                  {.beta = 0.5, .attributes = {"bias", "lambd"}});
}

}  // namespace wgk::cases::ai_onnx_shrink
