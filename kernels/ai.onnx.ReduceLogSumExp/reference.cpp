#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_reducelogsumexp {

OpReference definition() {
  return lines::reduce_op([](lines::Line line, DType /*dtype*/) {
    const double largest = line.empty() ? 0 : line[lines::best_place(line, 1)];
    const double pivot = std::isfinite(largest) ? largest : 0;
    const double rest =
        std::log(lines::sum_of(line, [=](double v) { return std::exp(v - pivot); }).value);
    return Expected{pivot + rest, 1 + std::abs(pivot) + rest};
  });
}

}  // namespace wgk::cases::ai_onnx_reducelogsumexp
