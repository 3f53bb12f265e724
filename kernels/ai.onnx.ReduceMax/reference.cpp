#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_reducemax {

OpReference definition() { return lines::extreme_op(1); }

}  // namespace wgk::cases::ai_onnx_reducemax
