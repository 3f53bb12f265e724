#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_lessorequal {

OpReference definition() {
  return comparison_op([](std::partial_ordering order) { return std::is_lteq(order); });
}

}  // namespace wgk::cases::ai_onnx_lessorequal
