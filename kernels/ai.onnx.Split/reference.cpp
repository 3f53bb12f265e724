#include <algorithm>

#include "base/fail.h"
#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_split {
namespace {

/// With neither `split` nor `num_outputs` the parts are not known, and it has no outputs.
Reference reference_of(const Operands& operands) {
  const HostTensor* input = &operands.input("input");
  const size_t axis = axis_from(operands.integer("axis", 0), input->shape);
  const int64_t total = input->shape.at(axis);
  std::vector<int64_t> lengths = integers_named(operands, "split");
  const int64_t equal_parts = lengths.empty() ? operands.integer("num_outputs", 0) : 0;
  for (int64_t n = 0; n < equal_parts; ++n) {
    const int64_t share = (total + equal_parts - 1) / equal_parts;
    lengths.push_back(std::clamp<int64_t>(total - n * share, 0, share));
  }

  Reference reference;
  Shape shape = input->shape;
  int64_t first = 0;
  for (size_t n = 0; n < lengths.size(); first += lengths[n++]) {
    shape[axis] = lengths[n];
    reference.outputs[fmt::format("y{}", n)] = by_coordinates(shape, [=](Coordinates where) {
      where[axis] += first;
      return element_at(*input, where);
    });
  }
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_split
