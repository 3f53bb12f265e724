#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_rmsnormalization {

OpReference definition() { return lines::layer_norm_op({.centers = false}); }

}  // namespace wgk::cases::ai_onnx_rmsnormalization
