#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_logsoftmax {

OpReference definition() { return lines::softmax_op(/*logarithm=*/true); }

}  // namespace wgk::cases::ai_onnx_logsoftmax
