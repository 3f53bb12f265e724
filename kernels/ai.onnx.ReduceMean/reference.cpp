#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_reducemean {

OpReference definition() {
  return lines::reduce_op([](lines::Line line, DType dtype) {
    const auto [sum, magnitude] = lines::sum_of(line);
    const auto count = static_cast<double>(line.empty() ? 1 : line.size());
    if (is_float(dtype)) return Expected{sum / count, magnitude / count};
    return Expected{std::trunc(sum / count)};
  });
}

}  // namespace wgk::cases::ai_onnx_reducemean
