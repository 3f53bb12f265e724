#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_where {
namespace {

Reference reference_of(const Operands& operands) {
  return map_reference(operands, {"condition", "x", "y"}, "output", [](auto elements) {
    return Expected{elements[elements[0].integer != 0 ? 1 : 2].real};
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_where
