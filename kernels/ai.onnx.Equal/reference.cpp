#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_equal {

OpReference definition() {
  return comparison_op([](std::partial_ordering order) { return std::is_eq(order); });
}

}  // namespace wgk::cases::ai_onnx_equal
