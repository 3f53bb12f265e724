#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_less {

OpReference definition() {
  return comparison_op([](std::partial_ordering order) { return std::is_lt(order); });
}

}  // namespace wgk::cases::ai_onnx_less
