#include "cases/references/indexing.h"

namespace wgk::cases::ai_onnx_gathernd {

OpReference definition() {
  return {[](const Operands& operands) {
    return gather_reference(operands, index_by_tuples(operands));
  }};
}

}  // namespace wgk::cases::ai_onnx_gathernd
