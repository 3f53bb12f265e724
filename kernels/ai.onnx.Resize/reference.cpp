#include <algorithm>

#include "cases/references/interpolation.h"

namespace wgk::cases::ai_onnx_resize {
namespace {

/// Coordinates are float32, as they are for ONNX Runtime: their rounding decides ties.
struct Axis {
  int64_t input = 0;
  int64_t output = 0;
  double scale = 1;
  double start = 0;
  double end = 1;
};

std::vector<double> numbers_in(const Json& attributes, std::string_view name) {
  std::vector<double> numbers;
  if (const Json* list = attributes.find(name)) {
    for (const Json& item : list->items()) numbers.push_back(item.number());
  }
  return numbers;
}

/// Empty if the call leaves y's shape to the caller, which a reference does not see.
std::vector<Axis> axes_of(const Shape& shape, const Json& attributes) {
  const auto scales = numbers_in(attributes, "scales");
  const auto sizes = numbers_in(attributes, "sizes");
  const auto roi = numbers_in(attributes, "roi");
  const auto listed = numbers_in(attributes, "axes");
  const size_t count = std::max(scales.size(), sizes.size());
  if (count == 0) return {};
  std::vector<Axis> axes;
  axes.reserve(shape.size());
  for (const int64_t size : shape) axes.push_back({size, size});
  const auto named = [&](size_t n) -> Axis& {
    return axes.at(listed.empty() ? n : (std::lround(listed.at(n)) + axes.size()) % axes.size());
  };

  std::vector<double> ratios = scales;
  for (size_t n = 0; n < sizes.size(); ++n) {
    ratios.push_back(named(n).input == 0 ? 1 : sizes[n] / static_cast<double>(named(n).input));
  }
  const std::string policy = attributes.string_or("keep_aspect_ratio_policy", "stretch");
  if (!sizes.empty() && policy != "stretch") {
    const auto [least, most] = std::ranges::minmax(ratios);
    ratios.assign(count, policy == "not_larger" ? least : most);
  }
  for (size_t n = 0; n < count; ++n) {
    Axis& axis = named(n);
    axis.scale = ratios[n];
    const double size = axis.scale * static_cast<double>(axis.input);
    axis.output = sizes.empty() ? static_cast<int64_t>(size) : std::llround(size);
    if (attributes.string_or("coordinate_transformation_mode", "") == "tf_crop_and_resize") {
      axis.start = roi.empty() ? 0 : roi.at(n);
      axis.end = roi.empty() ? 1 : roi.at(count + n);
    }
  }
  if (std::ranges::all_of(axes, [](const Axis& axis) { return axis.input == axis.output; })) {
    for (Axis& axis : axes) axis.scale = 1;
  }
  return axes;
}

float coordinate_of(const Axis& axis, int64_t position, const std::string& transform) {
  const auto i = static_cast<float>(position);
  const auto scale = static_cast<float>(axis.scale);
  const auto last = static_cast<double>(axis.input - 1);
  const auto steps = static_cast<float>(axis.output - 1);
  if (axis.scale == 1 && axis.start == 0 && axis.end == 1) return i;
  if (transform == "tf_crop_and_resize" && steps == 0) {
    return static_cast<float>((axis.start + axis.end) / 2 * last);
  }
  if (steps == 0 && (transform == "align_corners" || transform == "pytorch_half_pixel")) return 0;
  if (transform == "align_corners" || transform == "tf_crop_and_resize") {
    return i * static_cast<float>(axis.end - axis.start) * static_cast<float>(last) / steps +
           static_cast<float>(axis.start * last);
  }
  if (transform == "asymmetric") return i / scale;
  if (transform == "tf_half_pixel_for_nn") return (i + 0.5F) / scale;
  const double spare = last + 1 - static_cast<double>(axis.output) / axis.scale;
  return (i + 0.5F) / scale +
         static_cast<float>(transform == "half_pixel_symmetric" ? spare / 2 - 0.5 : -0.5);
}

int64_t nearest_to(double coordinate, const std::string& rounding, bool shrinks) {
  const bool tie = std::abs(coordinate - std::floor(coordinate) - 0.5) <= 1e-6;
  if (rounding.starts_with("round") && !tie) return std::llround(coordinate);
  const bool up = rounding.ends_with("ceil") || (rounding == "simple" && shrinks);
  return std::llround(up ? std::ceil(coordinate) : std::floor(coordinate));
}

/// Those with a weight. None for a position that a crop leaves outside.
std::vector<Tap> taps_of(const Axis& axis, int64_t position, const Json& attributes) {
  const std::string transform = attributes.string_or("coordinate_transformation_mode", "");
  const std::string mode = attributes.string_or("mode", "nearest");
  const float center = coordinate_of(axis, position, transform);
  const auto clamped = [&](int64_t tap) { return std::clamp<int64_t>(tap, 0, axis.input - 1); };
  const bool outside = center < 0 || center > static_cast<float>(axis.input - 1);
  if (transform == "tf_crop_and_resize" && outside) return {};
  if (mode == "nearest") {
    const std::string rounding = attributes.string_or("nearest_mode", "round_prefer_floor");
    return {{clamped(nearest_to(center, rounding, axis.scale < 1)), 1}};
  }
  const bool widens = integer_attribute(attributes, "antialias", 0) != 0 && axis.scale < 1;
  const float narrowing = widens ? static_cast<float>(axis.scale) : 1;
  const int64_t reach = std::lround(2 / narrowing) + 1;
  std::vector<Tap> taps;
  double total = 0;
  for (int64_t tap = std::lround(center) - reach; tap <= std::lround(center) + reach; ++tap) {
    if (tap != clamped(tap) && integer_attribute(attributes, "exclude_outside", 0) != 0) continue;
    const double weight = filter_weight(mode, (static_cast<float>(tap) - center) * narrowing,
                                        attributes.number_or("cubic_coeff_a", -0.75));
    if (weight != 0) taps.push_back({clamped(tap), weight});
    total += weight;
  }
  for (Tap& tap : taps) tap.weight /= total;
  return taps;
}

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  const Json attributes = operands.attributes;
  const std::vector<Axis> axes = axes_of(x->shape, attributes);
  Reference reference;
  if (axes.empty()) return reference;
  reference.outputs["y"] = [=](int64_t index) {
    std::vector<Tap> taps{{0, 1}};
    int64_t stride = 1;
    for (size_t a = axes.size(); a-- > 0; index /= axes[a].output, stride *= axes[a].input) {
      taps = crossed(taps_of(axes[a], index % axes[a].output, attributes), stride, taps);
    }
    if (taps.empty()) return Expected{attributes.number_or("extrapolation_value", 0)};
    return interpolated(*x, 0, taps, attributes.string_or("mode", "nearest"));
  };
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_resize
