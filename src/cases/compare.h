// Judging an output. Each function gives a description of what is wrong, or nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cases/case.h"
#include "cases/reference.h"

namespace wgk::cases {

/// With no tolerance stated, a float may be off by what WGSL allows its square root and division.
std::optional<std::string> compare_with_data(const HostTensor& actual, const HostTensor& expected,
                                             const Tolerance& tolerance);

/// With no tolerance stated, the bound is what f32 arithmetic and one rounding to the dtype allow.
/// A larger output than `samples` is compared at that many places, and at every NaN.
std::optional<std::string> compare_with_reference(const HostTensor& actual,
                                                  const ExpectedAt& expected,
                                                  const Tolerance& tolerance, uint64_t samples);

/// For two variants of one op, which may sum in different orders. With no tolerance stated, the
/// bound is a small share of the element and of the output's typical size. NaN matches NaN.
std::optional<std::string> compare_with_variant(const HostTensor& actual, const HostTensor& other,
                                                Tolerance tolerance);

/// Both ends of an output and a fixed scatter between them.
std::vector<int64_t> sample_places(uint64_t size, uint64_t samples);

}  // namespace wgk::cases
