#include <array>

#include "cases/references/activations.h"
#include "cases/references/elementwise.h"
#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_batchnormalization {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  const HostTensor* scale = &operands.input("scale");
  const HostTensor* bias = &operands.input("b");
  const HostTensor* mean = &operands.input("inputMean");
  const HostTensor* variance = &operands.input("inputVar");
  const double epsilon = operands.attributes.number_or("epsilon", 1e-5);
  const auto chain = chain_reference(operands.attributes);
  const auto along_channels = lines::Layout::over(x->shape, 1, 1);
  return one_flop_each("y", x->size(), [=](int64_t index) {
    const int64_t c = x->shape.size() > 1 ? along_channels.place_of(index) : 0;
    Expected y;
    y.add((at(*x, index) - at(*mean, c)) * (at(*scale, c) / std::sqrt(at(*variance, c) + epsilon)));
    y.add(at(*bias, c));
    return chain(std::array{y});
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_batchnormalization
