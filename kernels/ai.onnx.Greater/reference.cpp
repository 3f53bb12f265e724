#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_greater {

OpReference definition() {
  return comparison_op([](std::partial_ordering order) { return std::is_gt(order); });
}

}  // namespace wgk::cases::ai_onnx_greater
