#include <algorithm>

#include "cases/references/epilogue.h"
#include "cases/references/window.h"

namespace wgk::cases::com_microsoft_fusedconv {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  const HostTensor* w = &operands.input("w", std::max<size_t>(x->shape.size(), 3));
  const HostTensor* bias = operands.optional("bias");
  const HostTensor* residual = operands.optional("zResidual");
  const Window window(x->shape, Shape(w->shape.begin() + 2, w->shape.end()), operands.attributes);
  const int64_t filters = w->shape[0];
  const int64_t depth = w->shape[1];
  const int64_t groups = std::max<int64_t>(operands.integer("group", 1), 1);
  Shape shape{x->shape[0], filters};
  shape.insert(shape.end(), window.output.end() - (std::ssize(x->shape) - 2), window.output.end());
  const auto finish = epilogue_of(operands, shape);

  Reference reference;
  reference.outputs["y"] = [=](int64_t index) {
    const int64_t filter = index / window.output_plane() % filters;
    const int64_t image = index / window.output_plane() / filters;
    const int64_t first_plane = (image * groups + filter * groups / filters) * depth;
    Expected sum;
    if (bias != nullptr) sum.add(at(*bias, filter));
    if (residual != nullptr) sum.add(at(*residual, index));
    const auto add_tap = [&](int64_t tap, std::optional<int64_t> pixel) {
      for (int64_t channel = 0; channel < depth; ++channel) {
        const int64_t plane = (first_plane + channel) * window.input_plane();
        // The padding is zeros, which an infinite weight turns into NaN.
        sum.add((pixel ? at(*x, plane + *pixel) : 0) *
                at(*w, (filter * depth + channel) * window.taps() + tap));
      }
    };
    window.for_each_tap(index % window.output_plane(), add_tap);
    return finish(sum, index);
  };
  reference.flops = 2.0 * static_cast<double>(w->size()) *
                    static_cast<double>(x->shape[0] * window.output_plane());
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::com_microsoft_fusedconv
