#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_argmax {

OpReference definition() { return lines::arg_op(1); }

}  // namespace wgk::cases::ai_onnx_argmax
