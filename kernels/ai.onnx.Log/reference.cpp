#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_log {

OpReference definition() {
  return unary_op("Log", [](double x, double, double) { return std::log(x); });
}

}  // namespace wgk::cases::ai_onnx_log
