#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_reducelogsum {

OpReference definition() {
  return lines::reduce_op([](lines::Line line, DType /*dtype*/) {
    const auto [sum, magnitude] = lines::sum_of(line);
    return Expected{std::log(sum), std::abs(std::log(sum)) + magnitude / sum};
  });
}

}  // namespace wgk::cases::ai_onnx_reducelogsum
