#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_layernormalization {

OpReference definition() { return lines::layer_norm_op({}); }

}  // namespace wgk::cases::ai_onnx_layernormalization
