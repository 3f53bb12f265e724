#pragma once

#include <algorithm>

#include "cases/references/epilogue.h"

namespace wgk::cases {

/// A factor of a product, as a batch of lines along the depth: a's rows, or b's columns.
struct Factor {
  Factor(const HostTensor& values, bool depth_is_last) : tensor(&values), batch(values.shape) {
    const auto take_last = [this] {
      if (batch.empty()) return int64_t{1};
      const int64_t size = batch.back();
      batch.pop_back();
      return size;
    };
    depth = take_last();
    lines = take_last();
    line_step = depth;
    if (depth_is_last || values.shape.size() < 2) return;
    std::swap(depth, lines);
    line_step = 1;
    depth_step = lines;
  }

  /// Where a line starts, in the matrix that broadcasting puts at `matrix` of `whole_batch`.
  int64_t start(const Shape& whole_batch, int64_t matrix, int64_t line) const {
    int64_t index = line * line_step;
    int64_t step = lines * depth;
    auto whole = whole_batch.rbegin();
    for (auto own = batch.rbegin(); own != batch.rend(); ++own, ++whole) {
      index += matrix % *whole % *own * step;
      matrix /= *whole;
      step *= *own;
    }
    return index;
  }

  const HostTensor* tensor;
  Shape batch;
  int64_t lines = 1;
  int64_t depth = 1;
  int64_t line_step = 1;
  int64_t depth_step = 1;
};

/// Gemm and MatMul, which has the defaults of Gemm's attributes.
inline Reference product_reference(const Operands& operands) {
  const Factor a(operands.input("a"), operands.integer("transA", 0) == 0);
  const Factor b(operands.input("b"), operands.integer("transB", 0) != 0);
  const HostTensor* bias = operands.optional("bias");
  const double alpha = operands.attributes.number_or("alpha", 1);
  const double beta = operands.attributes.number_or("beta", 1);
  const Shape batch = broadcast_shape(a.batch, b.batch);
  Shape shape = batch;
  if (a.tensor->shape.size() > 1) shape.push_back(a.lines);
  if (b.tensor->shape.size() > 1) shape.push_back(b.lines);
  const auto finish = epilogue_of(operands, shape);

  Reference reference;
  reference.outputs["y"] = [=](int64_t index) {
    const int64_t matrix = index / b.lines / a.lines;
    const int64_t row = a.start(batch, matrix, index / b.lines % a.lines);
    const int64_t column = b.start(batch, matrix, index % b.lines);
    Expected sum;
    for (int64_t k = 0; k < a.depth; ++k) {
      sum.add(alpha * at(*a.tensor, row + k * a.depth_step) *
              at(*b.tensor, column + k * b.depth_step));
    }
    if (bias != nullptr && beta != 0) sum.add(beta * broadcast_at(*bias, shape, index));
    return finish(sum, index);
  };
  reference.flops = 2.0 * static_cast<double>(element_count(shape)) * static_cast<double>(a.depth);
  return reference;
}

}  // namespace wgk::cases
