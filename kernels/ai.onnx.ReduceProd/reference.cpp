#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_reduceprod {

OpReference definition() {
  return lines::reduce_op([](lines::Line line, DType /*dtype*/) {
    double product = 1;
    for (const double value : line) product *= value;
    // Each factor adds a rounding.
    return Expected{product, std::abs(product) * (1 + static_cast<double>(line.size()) / 32)};
  });
}

}  // namespace wgk::cases::ai_onnx_reduceprod
