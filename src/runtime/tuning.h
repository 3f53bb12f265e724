// How the runtime learns what `wgk tune` found, wherever that is kept.
#pragma once

#include <functional>
#include <optional>

#include "package/package.h"
#include "plan/plan.h"

namespace wgk::runtime {

/// A request with the variant and tunables that were found best for it, if any were. It is empty
/// for a package that was never tuned.
using Tuning = std::function<std::optional<plan::Request>(const plan::Request&)>;

/// The package outlives the result.
using FindTuning = std::function<Tuning(const package::Package&, const DeviceInfo&)>;

}  // namespace wgk::runtime
