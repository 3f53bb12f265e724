// Checking index tensors that came from the host. An upload is summed up once, so that each call
// checks it in constant time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wgk/dtype.h"

namespace wgk::package {
struct Manifest;
}
namespace wgk::plan {
struct ContentCheck;
}

namespace wgk::runtime {

struct Storage;

struct ContentSummary {
  struct Element {
    uint64_t index = 0;
    int64_t value = 0;
  };

  Element smallest, largest, first, last;
  std::optional<Element> first_not_rising;
  int64_t before_not_rising = 0;
  std::vector<ContentSummary> columns;  ///< Once a check has needed them.
};

/// Notes that `storage` now holds these host bytes.
void note_host_contents(Storage& storage, std::span<const std::byte> bytes);

/// Throws RequestError with the rule and the offending element. Passes data that the GPU made.
void check_contents(const package::Manifest& manifest, const plan::ContentCheck& check,
                    Storage& storage);

}  // namespace wgk::runtime
