#include "cases/compare.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "base/statistics.h"
#include "base/text.h"
#include "cases/generators.h"
#include "cases/timing.h"
#include "cases/trial.h"

namespace wgk::cases {
namespace {

/// WGSL allows sqrt about 4.5 units in the last place, and the expected value is rounded too.
constexpr double kUnitsInLastPlace = 5;

/// How far a right result may be from `expected`. WGSL also lets a subnormal one become zero.
double wgsl_bound(DType dtype, double actual, double expected) {
  const bool half = dtype == DType::Float16;
  const double least_normal = half ? 0x1p-14 : 0x1p-126;
  if (!std::isfinite(expected)) return 0;
  if (actual == 0 && std::abs(expected) < least_normal) return least_normal;
  const int exponent = std::ilogb(std::max(std::abs(expected), least_normal));
  return std::ldexp(kUnitsInLastPlace, exponent - (half ? 10 : 23));
}

class Mismatches {
 public:
  explicit Mismatches(const HostTensor& actual) : actual_(actual) {}

  /// `exact` is before rounding to the dtype. Being within the bound of it is right too.
  void compare(uint64_t index, double exact, double absolute, double relative, bool allow_nan) {
    const double value = actual_[index];
    const double expected = rounded_to(actual_.dtype, exact);
    const double bound = is_float(actual_.dtype) ? absolute + relative * std::abs(expected) : 0;
    const bool right = std::isnan(value) || std::isnan(expected)
                           ? allow_nan && std::isnan(value) && std::isnan(expected)
                       : std::isinf(value) || std::isinf(expected)
                           ? value == expected
                           : std::min(std::abs(value - expected), std::abs(value - exact)) <= bound;
    if (!right && count_++ == 0) {
      first_ = fmt::format("at {} it is {:.9g}, expected {:.9g} within {:.3g}", place(index), value,
                           expected, bound);
    }
  }

  void compare_integer(uint64_t index, int64_t expected) {
    if (actual_.integer(index) != expected && count_++ == 0) {
      first_ = fmt::format("at {} it is {}, expected {}", place(index), actual_.integer(index),
                           expected);
    }
  }

  std::optional<std::string> report() const {
    if (count_ == 0) return std::nullopt;
    return fmt::format("{} of {} elements differ; {}", count_, actual_.size(), first_);
  }

 private:
  std::string place(uint64_t index) const {
    Shape position(actual_.shape.size());
    auto rest = static_cast<int64_t>(index);
    for (size_t axis = position.size(); axis-- > 0; rest /= actual_.shape[axis]) {
      position[axis] = rest % actual_.shape[axis];
    }
    return shape_text(position);
  }

  const HostTensor& actual_;
  uint64_t count_ = 0;
  std::string first_;
};

}  // namespace

std::optional<std::string> compare_with_data(const HostTensor& actual, const HostTensor& expected,
                                             const Tolerance& tolerance) {
  const bool stated = tolerance.absolute || tolerance.relative;
  Mismatches mismatches(actual);
  for (uint64_t i = 0, size = actual.size(); i < size; ++i) {
    if (is_float(actual.dtype)) {
      const double absolute = stated ? tolerance.absolute.value_or(0)
                                     : wgsl_bound(actual.dtype, actual[i], expected[i]);
      mismatches.compare(i, expected[i], absolute, tolerance.relative.value_or(0),
                         tolerance.allow_nan);
    } else {
      mismatches.compare_integer(i, expected.integer(i));
    }
  }
  return mismatches.report();
}

std::optional<std::string> compare_with_reference(const HostTensor& actual,
                                                  const ExpectedAt& expected,
                                                  const Tolerance& tolerance, uint64_t samples) {
  const bool stated = tolerance.absolute || tolerance.relative;
  const bool half = actual.dtype == DType::Float16;
  Mismatches mismatches(actual);
  const auto compare_at = [&](uint64_t index) {
    const auto [value, magnitude] = expected(static_cast<int64_t>(index));
    double absolute = tolerance.absolute.value_or(0);
    double relative = tolerance.relative.value_or(0);
    if (!stated && magnitude != 0) {
      // A GPU may round a half toward zero, and flush what is too small to be normal in f32.
      absolute = kSumError * magnitude + (half ? 0x1p-24 : 0x1p-126);
      relative = half ? 0x1p-10 : 0x1p-23;
    }
    mismatches.compare(index, value, absolute, relative, tolerance.allow_nan);
  };
  const uint64_t size = actual.size();
  uint64_t nans = 0;
  for (uint64_t i = 0; i < size; ++i) {
    if (size <= samples || (std::isnan(actual[i]) && nans++ < samples)) compare_at(i);
  }
  if (size > samples) {
    for (const int64_t i : sample_places(size, samples)) compare_at(static_cast<uint64_t>(i));
  }
  return mismatches.report();
}

std::optional<std::string> compare_with_variant(const HostTensor& actual, const HostTensor& other,
                                                Tolerance tolerance) {
  tolerance.allow_nan = true;
  if (!tolerance.absolute && !tolerance.relative) {
    // The median, since a few huge elements such as a mask's must not excuse all the others.
    std::vector<double> sizes{0};
    for (const int64_t place : sample_places(other.size(), kSampledElements)) {
      const double size = std::abs(at(other, place));
      if (std::isfinite(size) && size > 0) sizes.push_back(size);
    }
    tolerance.relative = actual.dtype == DType::Float16 ? 0x1p-9 : 0x1p-14;
    tolerance.absolute = *tolerance.relative * median(std::move(sizes));
  }
  return compare_with_data(actual, other, tolerance);
}

std::vector<int64_t> sample_places(uint64_t size, uint64_t samples) {
  std::vector<int64_t> places(std::min(size, samples));
  std::iota(places.begin(), places.end(), 0);
  const uint64_t edge = samples / 16;
  for (uint64_t i = edge; size > samples && i < samples; ++i) {
    places[i] = static_cast<int64_t>(i < 2 * edge ? size - 1 - (i - edge) : scramble(i) % size);
  }
  return places;
}

}  // namespace wgk::cases
