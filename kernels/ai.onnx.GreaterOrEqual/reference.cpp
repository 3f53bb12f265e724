#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_greaterorequal {

OpReference definition() {
  return comparison_op([](std::partial_ordering order) { return std::is_gteq(order); });
}

}  // namespace wgk::cases::ai_onnx_greaterorequal
