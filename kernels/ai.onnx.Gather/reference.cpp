#include "cases/references/indexing.h"

namespace wgk::cases::ai_onnx_gather {

OpReference definition() {
  return {
      [](const Operands& operands) { return gather_reference(operands, index_slices(operands)); }};
}

}  // namespace wgk::cases::ai_onnx_gather
