#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_reducesum {

OpReference definition() {
  return lines::reduce_op([](lines::Line line, DType /*dtype*/) { return lines::sum_of(line); });
}

}  // namespace wgk::cases::ai_onnx_reducesum
