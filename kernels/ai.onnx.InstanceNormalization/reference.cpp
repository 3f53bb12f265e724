#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_instancenormalization {

OpReference definition() { return lines::group_norm_op({.input = "input", .output = "output"}); }

}  // namespace wgk::cases::ai_onnx_instancenormalization
