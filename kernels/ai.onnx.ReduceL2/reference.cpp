#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_reducel2 {

OpReference definition() {
  return lines::reduce_op([](lines::Line line, DType /*dtype*/) {
    const double norm = std::sqrt(lines::sum_of(line, [](double v) { return v * v; }).value);
    return Expected{norm, norm};
  });
}

}  // namespace wgk::cases::ai_onnx_reducel2
