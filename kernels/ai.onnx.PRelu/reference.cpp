#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_prelu {

OpReference definition() {
  return binary_op("PRelu", [](double x, double slope, double) { return x < 0 ? slope * x : x; },
                   {.inputs = {"x", "slope"}, .output = "y"});
}

}  // namespace wgk::cases::ai_onnx_prelu
