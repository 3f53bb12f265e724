#include "graph/memory.h"

#include <algorithm>

namespace wgk::graph {
namespace {

bool is_corner_of(const View& view, const Shape& capacity) {
  if (view.is_dense() && element_count(view.shape) == element_count(capacity)) return true;
  if (!std::ranges::equal(view.shape, capacity, std::less_equal())) return false;
  return view.offset == 0 && view.strides == View::corner(view.shape, capacity).strides;
}

}  // namespace

std::vector<Lifetime> lifetimes(const Schedule& schedule) {
  std::vector<Lifetime> lives(schedule.buffers.size());
  for (size_t step = 0; step < schedule.steps.size(); ++step) {
    for (const BufferId id : schedule.steps[step].buffers) {
      if (id != kNoBuffer) lives[id] = {std::min(lives[id].first, step), step};
    }
  }
  return lives;
}

void place_outputs(const Model& model, const Sizes& sizes, std::vector<Location> results,
                   StepWriter& steps) {
  // First, each that is not in its donor gets a buffer to itself, while all inputs are still whole.
  std::vector<bool> settled(results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    Location& result = results[i];
    const Sizes::Output& wanted = sizes.outputs[i];
    const Buffer& buffer = steps.buffer(result.buffer);
    settled[i] = wanted.donor && std::cmp_equal(*wanted.donor, result.buffer) &&
                 is_corner_of(result.view, buffer.shape) &&
                 (!wanted.must_take || steps.is_whole(result));
    if (settled[i]) continue;
    const Form form = wanted.form;
    steps.name_steps({model.values[model.outputs[i]].name});
    if (buffer.home != Buffer::Home::Slot || buffer.form != form || !steps.is_whole(result)) {
      result = steps.copy(result, form);
    }
    steps.buffer(result.buffer).home = Buffer::Home::Output;
    steps.buffer(result.buffer).index = i;
  }

  const std::vector<Lifetime> lives = lifetimes(steps.schedule());
  for (size_t i = 0; i < results.size(); ++i) {
    Location& result = results[i];
    const Sizes::Output& wanted = sizes.outputs[i];
    if (wanted.donor && !settled[i]) {
      const auto donor = static_cast<BufferId>(*wanted.donor);
      Buffer& buffer = steps.buffer(result.buffer);
      const bool fits = element_count(buffer.shape) == element_count(steps.buffer(donor).shape) &&
                        buffer.form == steps.buffer(donor).form;
      const bool is_free =
          lives[donor].first == SIZE_MAX || lives[donor].last < lives[result.buffer].first;
      if (fits && is_free) {
        buffer.home = Buffer::Home::Input;
        buffer.index = *wanted.donor;
      } else if (fits && wanted.must_take) {
        buffer.home = Buffer::Home::Slot;
        steps.copy(result.buffer, donor, element_count(buffer.shape));
        result.buffer = donor;
      }
    }
    steps.schedule().results.push_back({result.view.shape, result.buffer});
  }
}

/// From the largest buffer down, each takes the first slot that is free for all of its life.
void assign_slots(Schedule& schedule) {
  const std::vector<Lifetime> lives = lifetimes(schedule);
  std::vector<std::pair<uint64_t, size_t>> by_size;
  for (size_t id = 0; id < lives.size(); ++id) {
    if (schedule.buffers[id].home == Buffer::Home::Slot && lives[id].first != SIZE_MAX) {
      by_size.emplace_back(schedule.buffers[id].bytes(), id);
    }
  }
  std::ranges::stable_sort(by_size, std::greater(), &std::pair<uint64_t, size_t>::first);
  std::vector<std::map<size_t, size_t>> taken;  // By slot: last step to first step.
  for (const auto& [bytes, id] : by_size) {
    const Lifetime& life = lives[id];
    const auto is_free = [&](const std::map<size_t, size_t>& slot) {
      const auto next = slot.lower_bound(life.first);
      return next == slot.end() || next->second > life.last;
    };
    const auto slot = static_cast<size_t>(std::ranges::find_if(taken, is_free) - taken.begin());
    if (slot == taken.size()) {
      taken.emplace_back();
      schedule.slot_bytes.push_back(bytes);
    }
    taken[slot][life.last] = life.first;
    schedule.buffers[id].index = slot;
  }
}

void Slots::reserve(gpu::Gpu& gpu, const std::vector<uint64_t>& bytes) {
  leases_.resize(std::max(leases_.size(), bytes.size()));
  for (size_t i = 0; i < bytes.size(); ++i) {
    const uint64_t had = leases_[i] ? leases_[i]->capacity() : 0;
    if (leases_[i] && had >= bytes[i]) continue;
    ++generation_;
    leases_[i] = nullptr;
    // With room to spare, so that sizes which creep up do not allocate each time.
    const uint64_t roomy = std::min(had + had / 8, gpu.info().limits.at("maxBufferSize"));
    leases_[i] = gpu.allocate(std::max(bytes[i], roomy), gpu::Fit::Sole);
  }
}

uint64_t Slots::bytes() const {
  uint64_t sum = 0;
  for (const gpu::LeaseRef& lease : leases_) sum += lease ? lease->capacity() : 0;
  return sum;
}

}  // namespace wgk::graph
