// What the references of the ops that only move elements share.
#pragma once

#include <string>
#include <vector>

#include "cases/reference.h"

namespace wgk::cases {

/// A place in a tensor: a number for each axis.
using Coordinates = std::vector<int64_t>;

Coordinates coordinates_of(const Shape& shape, int64_t index);
double element_at(const HostTensor& tensor, const Coordinates& where);

/// An output that holds `element(where)` at each place of `shape`.
ExpectedAt by_coordinates(Shape shape, std::function<double(Coordinates where)> element);

/// The attribute of that name, else the contents of the input, else `fallback`.
std::vector<int64_t> integers_named(const Operands& operands, std::string_view name,
                                    std::vector<int64_t> fallback = {});

/// 0, 1... up to `count`.
Coordinates first_axes(size_t count);

/// A negative axis counts from the end.
size_t axis_from(int64_t axis, const Shape& shape);

/// What is not read of `input` when it gives only `count` elements.
double bytes_left_out(const HostTensor& input, uint64_t count);

}  // namespace wgk::cases
