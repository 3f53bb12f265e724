#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_atanh {

OpReference definition() {
  return unary_op("Atanh", [](double x, double, double) { return std::atanh(x); });
}

}  // namespace wgk::cases::ai_onnx_atanh
