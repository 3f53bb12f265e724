#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_div {
namespace {

int64_t quotient(int64_t a, int64_t b) {
  return b == 0 ? 0 : b == -1 ? wrapping<std::minus<>>(0, a) : a / b;
}

}  // namespace

OpReference definition() {
  return binary_op("Div", [](double a, double b, double) { return a / b; }, {quotient});
}

}  // namespace wgk::cases::ai_onnx_div
