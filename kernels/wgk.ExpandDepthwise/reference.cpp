#include <cmath>

#include "cases/references/epilogue.h"
#include "cases/references/window.h"

namespace wgk::cases::wgk_expanddepthwise {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x", 4);
  const HostTensor* expand = &operands.input("expandW", 4);
  const HostTensor* expand_bias = operands.optional("expandBias");
  const HostTensor* w = &operands.input("w", 4);
  const HostTensor* bias = operands.optional("bias");
  const Window window(x->shape, Shape(w->shape.begin() + 2, w->shape.end()), operands.attributes);
  const int64_t channels = x->shape[1];
  const int64_t filters = w->shape[0];
  const auto finish = epilogue_of(operands, {});  // With no operand, it needs no shape or index.

  const auto expanded = [=](int64_t image, int64_t filter, int64_t pixel) {
    Expected sum;
    if (expand_bias != nullptr) sum.add(at(*expand_bias, filter));
    for (int64_t channel = 0; channel < channels; ++channel) {
      sum.add(at(*x, (image * channels + channel) * window.input_plane() + pixel) *
              at(*expand, filter * channels + channel));
    }
    return finish(sum, 0);
  };
  Reference reference;
  reference.outputs["y"] = [=](int64_t index) {
    const int64_t filter = index / window.output_plane() % filters;
    const int64_t image = index / window.output_plane() / filters;
    Expected sum;
    if (bias != nullptr) sum.add(at(*bias, filter));
    window.for_each_tap(
        index % window.output_plane(), [&](int64_t tap, std::optional<int64_t> pixel) {
          const Expected input = pixel ? expanded(image, filter, *pixel) : Expected();
          const double weight = at(*w, filter * window.taps() + tap);
          sum.value += input.value * weight;
          sum.magnitude += input.magnitude * std::abs(weight);
        });
    return finish(sum, 0);
  };
  reference.flops =
      2.0 * static_cast<double>(x->shape[0] * filters) *
      static_cast<double>(channels * window.input_plane() + window.taps() * window.output_plane());
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::wgk_expanddepthwise
