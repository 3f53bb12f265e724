#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_sum {

OpReference definition() {
  return binary_op("Sum", [](double a, double b, double) { return a + b; }, variadic_ports());
}

}  // namespace wgk::cases::ai_onnx_sum
