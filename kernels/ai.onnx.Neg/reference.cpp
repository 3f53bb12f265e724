#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_neg {

OpReference definition() {
  return unary_op(
      "Neg", [](double x, double, double) { return -x; },
      {.integer = [](int64_t x, int64_t) -> int64_t { return wrapping<std::minus<>>(0, x); }});
}

}  // namespace wgk::cases::ai_onnx_neg
