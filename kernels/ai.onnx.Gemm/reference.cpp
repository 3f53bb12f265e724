#include "cases/references/epilogue.h"

namespace wgk::cases::ai_onnx_gemm {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* a = &operands.input("a", 2);
  const HostTensor* b = &operands.input("b", 2);
  const HostTensor* c = operands.optional("bias");
  const bool turn_a = operands.integer("transA", 0) != 0;
  const bool turn_b = operands.integer("transB", 0) != 0;
  const double alpha = operands.attributes.number_or("alpha", 1);
  const double beta = operands.attributes.number_or("beta", 1);
  const int64_t rows = a->shape[turn_a ? 1 : 0];
  const int64_t depth = a->shape[turn_a ? 0 : 1];
  const int64_t columns = b->shape[turn_b ? 0 : 1];
  const auto finish = epilogue_of(operands, {rows, columns});

  Reference reference;
  reference.outputs["y"] = [=](int64_t index) {
    const int64_t row = index / columns;
    const int64_t column = index % columns;
    Expected sum;
    for (int64_t k = 0; k < depth; ++k) {
      sum.add(alpha * at(*a, turn_a ? k * rows + row : row * depth + k) *
              at(*b, turn_b ? column * depth + k : k * columns + column));
    }
    if (c != nullptr && beta != 0) sum.add(beta * broadcast_at(*c, {rows, columns}, index));
    return finish(sum, index);
  };
  reference.flops = 2.0 * static_cast<double>(a->size()) * static_cast<double>(columns);
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_gemm
