#include <algorithm>

#include "cases/references/epilogue.h"

namespace wgk::cases::ai_onnx_convtranspose {
namespace {

struct Axis {
  int64_t input, kernel, stride, dilation, cropped, output;
};

std::vector<Axis> axes_of(const Shape& x, const Shape& w, const Json& attributes) {
  const auto item = [&](std::string_view name, size_t from_end, int64_t fallback) {
    const Json* list = attributes.find(name);
    const Shape values = list != nullptr ? list->integers() : Shape();
    return values.empty() ? fallback : values.at(values.size() - from_end);
  };
  const std::string auto_pad = attributes.string_or("auto_pad", "NOTSET");
  std::vector<Axis> axes;
  for (size_t a = 2; a < x.size(); ++a) {
    const size_t back = x.size() - a;
    Axis axis{x[a], w[a], item("strides", back, 1), item("dilations", back, 1), 0, 0};
    const int64_t whole = (axis.input - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1 +
                          item("output_padding", back, 0);
    const int64_t fallback =
        auto_pad.starts_with("SAME") ? std::min(whole, x[a] * axis.stride) : -1;
    axis.output = item("output_shape", back, fallback);
    if (axis.output >= 0) {
      axis.cropped =
          (std::max<int64_t>(whole - axis.output, 0) + (auto_pad == "SAME_UPPER" ? 0 : 1)) / 2;
    } else {
      axis.cropped = item("pads", back + x.size() - 2, 0);
      axis.output = whole - axis.cropped - item("pads", back, 0);
    }
    axes.push_back(axis);
  }
  return axes;
}

/// The pixel of x that a tap carries to a pixel of y, if any.
std::optional<int64_t> source_of(const std::vector<Axis>& axes, int64_t pixel, int64_t tap) {
  int64_t source = 0;
  int64_t step = 1;
  for (size_t a = axes.size(); a-- > 0;) {
    const Axis& axis = axes[a];
    const int64_t spread = pixel % axis.output + axis.cropped - tap % axis.kernel * axis.dilation;
    if (spread < 0 || spread % axis.stride != 0 || spread / axis.stride >= axis.input) return {};
    source += spread / axis.stride * step;
    step *= axis.input;
    pixel /= axis.output;
    tap /= axis.kernel;
  }
  return source;
}

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  const HostTensor* w = &operands.input("w", std::max<size_t>(x->shape.size(), 3));
  const HostTensor* bias = operands.optional("bias");
  const std::vector<Axis> axes = axes_of(x->shape, w->shape, operands.attributes);
  const int64_t groups = std::max<int64_t>(operands.integer("group", 1), 1);
  const int64_t channels = w->shape[0] / groups;
  const int64_t rows = w->shape[1];
  Shape shape{x->shape[0], groups * rows};
  int64_t taps = 1;
  int64_t input_plane = 1;
  int64_t output_plane = 1;
  for (const Axis& axis : axes) {
    shape.push_back(axis.output);
    taps *= axis.kernel;
    input_plane *= axis.input;
    output_plane *= axis.output;
  }
  const auto finish = epilogue_of(operands, shape);

  Reference reference;
  reference.outputs["y"] = [=](int64_t index) {
    const int64_t filter = index / output_plane % shape[1];
    const int64_t image = index / output_plane / shape[1];
    Expected sum;
    if (bias != nullptr) sum.add(at(*bias, filter));
    for (int64_t tap = 0; tap < taps; ++tap) {
      const std::optional<int64_t> source = source_of(axes, index % output_plane, tap);
      for (int64_t c = 0; source && c < channels; ++c) {
        const int64_t channel = filter / rows * channels + c;
        sum.add(at(*x, (image * groups * channels + channel) * input_plane + *source) *
                at(*w, (channel * rows + filter % rows) * taps + tap));
      }
    }
    return finish(sum, index);
  };
  reference.flops = 2.0 * static_cast<double>(x->size()) * static_cast<double>(rows * taps);
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_convtranspose
