#include <algorithm>
#include <cmath>

#include "base/dtypes.h"
#include "cases/references/elementwise.h"
#include "wgk/error.h"

namespace wgk::cases::ai_onnx_cast {
namespace {

/// A float on its way to an integer, within the limits of the word that holds it.
double saturated(double value, DType to) {
  if (std::isnan(value)) return 0;
  return to == DType::Uint32 ? std::clamp(value, 0.0, 0x1p32 - 1)
                             : std::clamp(value, -0x1p31, 0x1p31 - 1);
}

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  const auto to = dtype_from_onnx(static_cast<int>(operands.integer("to", 0)));
  if (!to) throw RequestError("the reference needs a dtype's number in the attribute to");
  return one_flop_each("y", x->size(), [=](int64_t index) -> Expected {
    const double value = at(*x, index);
    if (is_float(*to)) return {value, std::abs(value)};
    if (*to == DType::Bool) return {value != 0 ? 1.0 : 0.0, 0};
    const double whole = is_float(x->dtype) ? saturated(value, *to) : value;
    return with_host_type(*to, [&]<class T>(T) -> Expected {
      return {static_cast<double>(static_cast<T>(static_cast<int64_t>(whole))), 0};
    });
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_cast
