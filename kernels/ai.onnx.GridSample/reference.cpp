#include "cases/references/interpolation.h"

namespace wgk::cases::ai_onnx_gridsample {
namespace {

struct Sampling {
  std::string mode;
  std::string padding;
  bool aligned = false;
};

int64_t reflected(int64_t tap, int64_t size, bool aligned) {
  const int64_t repeated = aligned ? 0 : 1;
  const int64_t period = std::max<int64_t>(2 * (size - 1 + repeated), 1);
  const int64_t place = (tap % period + period) % period;
  return place < size ? place : period - place - repeated;
}

/// The place is a float32, as it is for ONNX Runtime: its rounding decides ties.
std::vector<Tap> taps_of(double coordinate, int64_t size, const Sampling& how) {
  const auto span = static_cast<float>(how.aligned ? size - 1 : size);
  const auto bounded = [](float v) { return std::clamp(v, -0x1p30F, 0x1p30F); };
  const float scaled = bounded((bounded(static_cast<float>(coordinate)) + 1) / 2 * span);
  const double place = how.aligned ? scaled : scaled - 0.5F;
  const int64_t nearest = std::llrint(place);
  std::vector<Tap> taps;
  for (int64_t tap = nearest - 2; tap <= nearest + 2; ++tap) {
    const double weight = how.mode == "nearest"
                              ? static_cast<double>(tap == nearest)
                              : filter_weight(how.mode, static_cast<double>(tap) - place, -0.75);
    const int64_t position = how.padding == "reflection" ? reflected(tap, size, how.aligned)
                                                         : std::clamp<int64_t>(tap, 0, size - 1);
    if (weight != 0 && (position == tap || how.padding != "zeros"))
      taps.push_back({position, weight});
  }
  return taps;
}

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  const HostTensor* grid = &operands.input("grid", x->shape.size());
  const std::string mode = operands.attributes.string_or("mode", "linear");
  const Sampling how{mode.starts_with("bi") ? mode.substr(2) : mode,
                     operands.attributes.string_or("padding_mode", "zeros"),
                     operands.integer("align_corners", 0) != 0};
  const int64_t axes = grid->shape.back();
  const auto pixels =
      static_cast<int64_t>(element_count(Shape(grid->shape.begin() + 1, grid->shape.end() - 1)));
  Reference reference;
  reference.outputs["y"] = [=](int64_t index) {
    const int64_t plane = index / pixels;
    std::vector<Tap> taps{{0, 1}};
    int64_t stride = 1;
    for (int64_t a = 0; a < axes; ++a) {
      const double coordinate =
          at(*grid, (plane / x->shape[1] * pixels + index % pixels) * axes + a);
      if (std::isnan(coordinate)) return Expected{coordinate};
      const int64_t size = x->shape.rbegin()[a];
      taps = crossed(taps_of(coordinate, size, how), stride, taps);
      stride *= size;
    }
    return interpolated(*x, plane * stride, taps, how.mode);
  };
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_gridsample
