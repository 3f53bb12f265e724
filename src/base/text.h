// Pieces of messages.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wgk/dtype.h"

namespace wgk {

/// "[2, 3]"
std::string shape_text(const Shape& shape);

/// "[?, 3]", where a negative size is one that is not known.
std::string sizes_text(const Shape& shape);

/// "512 B", "1.5 MiB"
std::string bytes_text(uint64_t bytes);

/// Of ASCII letters.
std::string lower_case(std::string text);

/// "a, b, c", or "none".
std::string list_text(const std::vector<std::string>& names);

/// The same for the names that `name_of` takes from each item.
template <class Range, class NameOf>
std::string list_text(const Range& items, NameOf name_of) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(name_of(item));
  return list_text(names);
}

}  // namespace wgk
