#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_argmin {

OpReference definition() { return lines::arg_op(-1); }

}  // namespace wgk::cases::ai_onnx_argmin
