#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_simplifiedlayernormalization {

OpReference definition() {
  return lines::layer_norm_op({.inverse = "invStdVar", .centers = false});
}

}  // namespace wgk::cases::ai_onnx_simplifiedlayernormalization
