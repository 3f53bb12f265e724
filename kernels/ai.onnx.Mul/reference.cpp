#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_mul {

OpReference definition() {
  return binary_op("Mul", [](double a, double b, double) { return a * b; },
                   {wrapping<std::multiplies<>>});
}

}  // namespace wgk::cases::ai_onnx_mul
