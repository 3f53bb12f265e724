#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_bitwisenot {

OpReference definition() {
  return integer_op({[](int64_t x, int64_t) -> int64_t { return ~x; }, {"x", "x"}, "y"});
}

}  // namespace wgk::cases::ai_onnx_bitwisenot
