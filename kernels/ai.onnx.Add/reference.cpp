#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_add {

OpReference definition() {
  return binary_op("Add", [](double a, double b, double) { return a + b; },
                   {wrapping<std::plus<>>});
}

}  // namespace wgk::cases::ai_onnx_add
