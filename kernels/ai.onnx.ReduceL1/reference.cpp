#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_reducel1 {

OpReference definition() {
  return lines::reduce_op([](lines::Line line, DType /*dtype*/) {
    return lines::sum_of(line, [](double v) { return std::abs(v); });
  });
}

}  // namespace wgk::cases::ai_onnx_reducel1
