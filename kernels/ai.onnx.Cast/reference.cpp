#include <algorithm>
#include <cmath>

#include "base/dtypes.h"
#include "cases/references/elementwise.h"
#include "wgk/error.h"

namespace wgk::cases::ai_onnx_cast {
namespace {

/// A float on its way to an integer, within the limits of the words that hold it.
int64_t saturated(double value, DType to) {
  if (to == DType::Int64) return truncated(value);
  return truncated(to == DType::Uint32 ? std::clamp(value, 0.0, 0x1p32 - 1)
                                       : std::clamp(value, -0x1p31, 0x1p31 - 1));
}

Reference reference_of(const Operands& operands) {
  const DType from = operands.input("x").dtype;
  const auto to = dtype_from_onnx(static_cast<int>(operands.integer("to", 0)));
  if (!to) throw RequestError("the reference needs a dtype's number in the attribute to");
  return map_reference(operands, {"x"}, "y", [=](auto elements) -> Expected {
    const InputElement x = elements[0];
    // By way of a double, an int64 would be rounded twice.
    if (is_float(*to)) return {is_float(from) ? x.real : static_cast<float>(x.integer)};
    if (*to == DType::Bool) return {x.real != 0 ? 1.0 : 0.0};
    return wrapped_to(*to, is_float(from) ? saturated(x.real, *to) : x.integer);
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_cast
