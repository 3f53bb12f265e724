// Turning what formulas give into shapes, counts and 32-bit scalars.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "package/manifest.h"

namespace wgk::plan {

/// The value if it is a whole number from `least` to `most`.
std::optional<int64_t> whole_number(const lang::Value& value, double least, double most);

/// Throws RequestError naming `what` unless the value is a count or a list of counts.
Shape to_shape(const lang::Value& value, std::string_view what);
lang::Value shape_value(const Shape& shape);

struct Strides;
/// What expressions see of a view: its offset, strides and alignment.
lang::Object members_of(const Strides& view);

/// The bits of a u32, i32 or f32, if the value is a number that fits one. NaN does not.
std::optional<uint32_t> scalar_bits(const lang::Value& value, package::ScalarKind kind);

}  // namespace wgk::plan
