#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_isinf {
namespace {

Reference reference_of(const Operands& operands) {
  const bool negative = operands.integer("detect_negative", 1) != 0;
  const bool positive = operands.integer("detect_positive", 1) != 0;
  return map_reference(operands, {"x"}, "y", [=](auto x) {
    return Expected{std::isinf(x[0].real) && (x[0].real < 0 ? negative : positive) ? 1.0 : 0.0};
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_isinf
