#include "base/dtypes.h"
#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_pow {
namespace {

double real(double x, double y, double) { return std::pow(x, y); }

int64_t integer(int64_t x, int64_t y) {
  if (y < 0 && x != 1 && x != -1) return 0;
  if (y == 0) return 1;
  const auto times = wrapping<std::multiplies<>>;
  return times(integer(times(x, x), y / 2), y % 2 != 0 ? x : 1);
}

Reference reference_of(const Operands& operands) {
  const DType dtype = operands.input("x").dtype;
  const bool real_exponent = is_float(operands.input("y").dtype);
  return map_reference(operands, {"x", "y"}, "z", [=](auto elements) {
    const InputElement x = elements[0];
    const InputElement y = elements[1];
    const double power = std::pow(x.real, y.real);
    if (is_float(dtype)) return Expected{power, std::abs(power)};
    if (!real_exponent) return wrapped_to(dtype, integer(x.integer, y.integer));
    const bool whole = std::isfinite(y.real) && y.real == std::trunc(y.real);
    return wrapped_to(dtype, whole ? integer(x.integer, truncated(y.real)) : truncated(power));
  });
}

}  // namespace

OpReference definition() { return {reference_of, {{"Pow", real}}}; }

}  // namespace wgk::cases::ai_onnx_pow
