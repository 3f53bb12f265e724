#include "cases/reference.h"

namespace wgk::cases::ai_onnx_onehot {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* indices = &operands.input("indices");
  const HostTensor* values = &operands.input("values");
  const HostTensor* given = operands.optional("depth");
  const int64_t depth =
      operands.integer("depth", given != nullptr ? std::llround(at(*given, 0)) : 0);
  const int64_t axis = operands.integer("axis", -1);
  const auto after = axis < 0 ? indices->shape.end() + axis + 1 : indices->shape.begin() + axis;
  const auto inner = static_cast<int64_t>(element_count(Shape(after, indices->shape.end())));
  Reference reference;
  if (depth == 0) return reference;
  reference.outputs["output"] = [=](int64_t i) {
    const double index = std::trunc(at(*indices, i / inner / depth * inner + i % inner));
    const auto own = static_cast<double>(i / inner % depth);
    return Expected{at(*values, index == own || index == own - static_cast<double>(depth) ? 1 : 0)};
  };
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_onehot
