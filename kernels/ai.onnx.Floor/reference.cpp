#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_floor {

OpReference definition() {
  return unary_op("Floor", [](double x, double, double) { return std::floor(x); });
}

}  // namespace wgk::cases::ai_onnx_floor
