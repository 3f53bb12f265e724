// A schedule's steps as GPU work.
#pragma once

#include "graph/memory.h"

namespace wgk::graph {

/// The tensors of one run. An input that no step reads may be empty.
struct Externals {
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

class Binder {
 public:
  /// The schedule's shaders must be compiled. Packs the weights, and lets go of their originals.
  /// `is_only_schedule` says that the model will never have another.
  Binder(Schedule schedule, runtime::DeviceState& device, bool is_only_schedule);

  const Schedule& schedule() const { return schedule_; }
  bool reads_input(size_t index) const { return reads_input_[index]; }

  /// One for each step. Those that touch no external are bound again only if a slot has changed.
  std::vector<gpu::WorkRef> works(const Slots& slots, const Externals& externals);
  /// Throws RequestError for an input that breaks a rule of index data.
  void check(const Externals& externals) const;

 private:
  void bind_weights(size_t index);
  void check(const Schedule::Check& check, runtime::Storage& storage) const;
  gpu::WorkRef bind(size_t index, const Slots& slots, const Externals& externals) const;

  Schedule schedule_;
  runtime::DeviceState& device_;
  std::vector<std::vector<gpu::LeaseRef>> constants_;  // By step and buffer: weights, and packed.
  std::vector<bool> is_external_;                      // By step.
  std::vector<bool> reads_input_;
  std::vector<gpu::WorkRef> works_;
  uint64_t generation_ = 0;  // Of the slots that they are bound to.
};

}  // namespace wgk::graph
