#include "cases/references/indexing.h"

namespace wgk::cases::ai_onnx_scatterelements {

OpReference definition() {
  return {[](const Operands& operands) {
    return scatter_reference(operands, index_elements(operands));
  }};
}

}  // namespace wgk::cases::ai_onnx_scatterelements
