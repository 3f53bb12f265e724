#include "plan/numbers.h"

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/fail.h"
#include "plan/plan.h"

namespace wgk::plan {

std::optional<int64_t> whole_number(const lang::Value& value, double least, double most) {
  if (!value.is_number()) return std::nullopt;
  const double number = value.as_number();
  if (number != std::trunc(number) || number < least || number > most) return std::nullopt;
  return static_cast<int64_t>(number);
}

Shape to_shape(const lang::Value& value, std::string_view what) {
  if (value.is_symbol()) fail<RequestError>("the rank of {} hangs on sizes that vary", what);
  Shape shape;
  for (const lang::Value& item : value.is_list() ? value.as_list() : std::span(&value, 1)) {
    const auto size =
        item.is_symbol() ? kAnySize - item.symbol_id() : whole_number(item, 0, 0x1p53);
    if (!size) fail<RequestError>("{} would have the shape {}", what, value.describe());
    shape.push_back(*size);
  }
  return shape;
}

lang::Value shape_value(const Shape& shape) {
  lang::List sizes;
  sizes.reserve(shape.size());
  for (const int64_t size : shape) {
    sizes.push_back(size < 0 ? lang::Value::symbol(kAnySize - size)
                             : lang::Value::integer(static_cast<double>(size)));
  }
  return lang::Value::list(std::move(sizes));
}

lang::Object members_of(const Strides& view) {
  const auto number = [](int64_t n) { return lang::Value::integer(static_cast<double>(n)); };
  int64_t alignment = std::gcd(view.offset, int64_t{8});
  lang::List steps;
  for (const int64_t step : view.steps) {
    steps.push_back(number(step));
    if (step != 1) alignment = std::gcd(alignment, step);
  }
  return {{"offset", number(view.offset)},
          {"strides", lang::Value::list(std::move(steps))},
          {"alignment", number(alignment)}};
}

std::optional<uint32_t> scalar_bits(const lang::Value& value, package::ScalarKind kind) {
  if (kind == package::ScalarKind::F32) {
    if (!value.is_number() || std::isnan(value.as_number())) return std::nullopt;
    const double number = value.as_number();
    const bool overflows = std::abs(number) > std::numeric_limits<float>::max();
    return std::bit_cast<uint32_t>(static_cast<float>(overflows ? number * HUGE_VAL : number));
  }
  const auto number = kind == package::ScalarKind::U32 ? whole_number(value, 0, UINT32_MAX)
                                                       : whole_number(value, INT32_MIN, INT32_MAX);
  return number ? std::optional(static_cast<uint32_t>(*number)) : std::nullopt;
}

}  // namespace wgk::plan
