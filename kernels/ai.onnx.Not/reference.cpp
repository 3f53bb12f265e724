#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_not {

OpReference definition() {
  return integer_op({[](int64_t x, int64_t) -> int64_t { return 1 - x; }, {"x", "x"}, "y"});
}

}  // namespace wgk::cases::ai_onnx_not
