#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_relu {

OpReference definition() {
  return unary_op("Relu", [](double x, double, double) { return x <= 0 ? 0 : x; },
                  {.integer = [](int64_t x, int64_t) -> int64_t { return x < 0 ? 0 : x; }});
}

}  // namespace wgk::cases::ai_onnx_relu
