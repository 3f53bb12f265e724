#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_abs {

OpReference definition() {
  return unary_op("Abs", [](double x, double, double) { return std::abs(x); },
                  {.integer = [](int64_t x, int64_t) -> int64_t {
                    return x < 0 ? wrapping<std::minus<>>(0, x) : x;
                  }});
}

}  // namespace wgk::cases::ai_onnx_abs
