// A dry run of the calls that a graph will record, to size its buffers.
//
// A recording gives each result a dead buffer that is large enough, or else a new one, and so keeps
// every buffer that a later result outgrew. Knowing what comes, it makes each as large as it will
// ever have to be.
#pragma once

#include <functional>
#include <vector>

#include "runtime/state.h"

namespace wgk::runtime {

/// Makes the calls with nothing queued, and gives the size of buffer for each of their allocations,
/// in order. `calls` must keep none of its results, whose buffers are only placeholders.
std::vector<uint64_t> rehearse(DeviceState& device, const std::function<void()>& calls);

}  // namespace wgk::runtime
