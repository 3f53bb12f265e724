#include "cases/references/elementwise.h"
#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_expand {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* input = &operands.input("input");
  const Shape shape = broadcast_shape(input->shape, integers_named(operands, "shape"));
  return {
      {{"output", [=](int64_t index) { return Expected{broadcast_at(*input, shape, index), 0}; }}}};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_expand
