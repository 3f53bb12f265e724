#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_concat {
namespace {

Reference reference_of(const Operands& operands) {
  Shape shape = operands.input("a").shape;
  const size_t axis = axis_from(operands.integer("axis", 0), shape);
  shape.at(axis) = 0;
  std::vector<const HostTensor*> parts;
  for (const char* name : {"a", "b", "d", "e", "f", "g", "h", "i", "j"}) {
    if (const HostTensor* part = operands.optional(name)) {
      parts.push_back(part);
      shape[axis] += part->shape.at(axis);
    }
  }
  return {{{"c", by_coordinates(shape, [=](Coordinates where) {
              size_t n = 0;
              for (; where[axis] >= parts[n]->shape[axis]; ++n)
                where[axis] -= parts[n]->shape[axis];
              return element_at(*parts[n], where);
            })}}};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_concat
