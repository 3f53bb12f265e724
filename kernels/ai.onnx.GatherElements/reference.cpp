#include "cases/references/indexing.h"

namespace wgk::cases::ai_onnx_gatherelements {

OpReference definition() {
  return {[](const Operands& operands) {
    return gather_reference(operands, index_elements(operands));
  }};
}

}  // namespace wgk::cases::ai_onnx_gatherelements
