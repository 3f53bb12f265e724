#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_groupnormalization {

OpReference definition() { return lines::group_norm_op({.bias = "bias"}); }

}  // namespace wgk::cases::ai_onnx_groupnormalization
