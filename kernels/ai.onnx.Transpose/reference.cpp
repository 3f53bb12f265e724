#include <algorithm>

#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_transpose {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  Coordinates reversed = first_axes(x->shape.size());
  std::ranges::reverse(reversed);
  const Coordinates order = integers_named(operands, "perm", reversed);
  Shape shape;
  for (const int64_t axis : order) shape.push_back(x->shape.at(axis));
  return {{{"y", by_coordinates(shape, [=](const Coordinates& where) {
              Coordinates source(where.size());
              for (size_t axis = 0; axis < where.size(); ++axis) source[order[axis]] = where[axis];
              return element_at(*x, source);
            })}}};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_transpose
