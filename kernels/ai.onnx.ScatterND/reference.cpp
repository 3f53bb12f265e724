#include "cases/references/indexing.h"

namespace wgk::cases::ai_onnx_scatternd {

OpReference definition() {
  return {[](const Operands& operands) {
    return scatter_reference(operands, index_by_tuples(operands));
  }};
}

}  // namespace wgk::cases::ai_onnx_scatternd
