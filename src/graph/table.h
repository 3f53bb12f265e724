// What `describe` gives, as text.
#pragma once

#include "base/json.h"

namespace wgk::graph {

/// A line for each call and copy of these descriptions, with its GPU time if they are timed.
/// `transfers` has the provider's "uploads" and "downloads".
std::string table_of(std::span<const Json> descriptions, const Json* transfers = nullptr);

/// One line on the dispatches and the memory of a description.
std::string totals_of(const Json& description);

}  // namespace wgk::graph
