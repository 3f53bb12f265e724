#include <algorithm>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_sign {

OpReference definition() {
  return unary_op(
      "Sign", [](double x, double, double) { return x > 0   ? 1
                                                    : x < 0 ? -1
                                                            : x + 0.0; },
      {.integer = [](int64_t x, int64_t) -> int64_t { return std::clamp<int64_t>(x, -1, 1); }});
}

}  // namespace wgk::cases::ai_onnx_sign
