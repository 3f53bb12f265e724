#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_round {

OpReference definition() {
  return unary_op("Round", [](double x, double, double) { return std::nearbyint(x); });
}

}  // namespace wgk::cases::ai_onnx_round
