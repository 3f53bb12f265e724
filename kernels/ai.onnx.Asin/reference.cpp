#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_asin {

OpReference definition() {
  return unary_op("Asin", [](double x, double, double) { return std::asin(x); });
}

}  // namespace wgk::cases::ai_onnx_asin
