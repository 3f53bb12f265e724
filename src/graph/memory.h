// Where a schedule's buffers live. WebGPU tracks reads and writes by whole buffers, so values share
// memory by taking turns in slots, and not by offsets in an arena.
#pragma once

#include "graph/steps.h"

namespace wgk::graph {

/// Sets the schedule's results. Each is written straight to its tensor where that can be done.
void place_outputs(const Model& model, const Sizes& sizes, std::vector<Location> results,
                   StepWriter& steps);

/// The first and last steps that name a buffer.
struct Lifetime {
  size_t first = SIZE_MAX;
  size_t last = 0;
};
std::vector<Lifetime> lifetimes(const Schedule& schedule);

void assign_slots(Schedule& schedule);

/// The slots that all of a model's schedules share. Each is as large as any has needed it.
class Slots {
 public:
  void reserve(gpu::Gpu& gpu, const std::vector<uint64_t>& bytes);
  const gpu::LeaseRef& operator[](size_t index) const { return leases_[index]; }
  /// Changes when a slot gets another buffer.
  uint64_t generation() const { return generation_; }
  uint64_t bytes() const;

 private:
  std::vector<gpu::LeaseRef> leases_;
  uint64_t generation_ = 1;
};

}  // namespace wgk::graph
