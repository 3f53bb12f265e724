#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_tile {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* input = &operands.input("input");
  const auto repeats = integers_named(operands, "repeats");
  Shape shape = input->shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] *= repeats.at(axis);
  return {{{"output", by_coordinates(shape, [=](Coordinates where) {
              for (size_t axis = 0; axis < where.size(); ++axis) where[axis] %= input->shape[axis];
              return element_at(*input, where);
            })}}};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_tile
