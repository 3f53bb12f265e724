// Adding the call of a package to a schedule.
#pragma once

#include "graph/places.h"

namespace wgk::graph {

/// What a schedule is made with.
struct Scheduling {
  const Program& program;
  const Sizes& sizes;
  Planning& planning;
  StepWriter& steps;
  Places& places;
  const Schedule::Refused& refused_before;  ///< It would be rash to hope for these.
  Schedule::Refused& refused;
};

/// False if it is a fused node whose package refuses these sizes. With `index`, it is that node of
/// the model, and no part of a fused one, whose other parts might read its inputs.
bool schedule_call(const Scheduling& scheduling, const Node& node, std::optional<size_t> index);

}  // namespace wgk::graph
