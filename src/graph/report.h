// What a schedule does, for people and tools.
#pragma once

#include "graph/binder.h"

namespace wgk::graph {

/// Microseconds on the GPU for each step, and last for all of them. They run on tensors of zeros,
/// since those of the latest run may be in other use by now.
std::vector<double> time_steps(Binder& binder, const Slots& slots,
                               const std::shared_ptr<runtime::DeviceState>& device);

/// An object as docs/models.md describes it. `times` may be empty.
Json describe(const Program& program, const Schedule& schedule, const std::vector<double>& times);

}  // namespace wgk::graph
