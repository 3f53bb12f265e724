#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_sub {

OpReference definition() {
  return binary_op("Sub", [](double a, double b, double) { return a - b; },
                   {wrapping<std::minus<>>});
}

}  // namespace wgk::cases::ai_onnx_sub
