#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_reducesumsquare {

OpReference definition() {
  return lines::reduce_op([](lines::Line line, DType /*dtype*/) {
    return lines::sum_of(line, [](double v) { return v * v; });
  });
}

}  // namespace wgk::cases::ai_onnx_reducesumsquare
