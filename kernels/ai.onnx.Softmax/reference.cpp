#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_softmax {

OpReference definition() { return lines::softmax_op(/*logarithm=*/false); }

}  // namespace wgk::cases::ai_onnx_softmax
