#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_isnan {
namespace {

Reference reference_of(const Operands& operands) {
  return map_reference(operands, {"x"}, "y",
                       [](auto x) { return Expected{std::isnan(x[0].real) ? 1.0 : 0.0}; });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_isnan
