#include "cases/references/pool.h"

namespace wgk::cases::ai_onnx_globalaveragepool {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  int64_t plane = 1;
  for (size_t axis = 2; axis < x->shape.size(); ++axis) plane *= x->shape[axis];
  Reference reference;
  reference.outputs["y"] = [=](int64_t index) {
    std::vector<double> values(plane);
    for (int64_t i = 0; i < plane; ++i) values[i] = at(*x, index * plane + i);
    return mean_of(values, plane);
  };
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_globalaveragepool
