#include "graph/binder.h"

#include <algorithm>

#include "base/fail.h"
#include "runtime/convert.h"

namespace wgk::graph {
namespace {

using runtime::Access;

bool binds_each_run(const Step& step, size_t position) {
  return step.kind != Step::Kind::Call || step.prepared->binds_each_call(position);
}

/// Calls `visit` with each position in a step that holds a weight.
template <class Visit>
void for_each_weight(const Schedule& schedule, const Step& step, const Visit& visit) {
  for (size_t i = 0; i < step.buffers.size(); ++i) {
    if (step.buffers[i] == kNoBuffer) continue;
    const Buffer& buffer = schedule.buffers[step.buffers[i]];
    if (buffer.weight) visit(i, buffer);
  }
}

}  // namespace

Binder::Binder(Schedule schedule, runtime::DeviceState& device, bool is_only_schedule)
    : schedule_(std::move(schedule)),
      device_(device),
      constants_(schedule_.steps.size()),
      is_external_(schedule_.steps.size()),
      reads_input_(schedule_.buffers.size()),
      works_(schedule_.steps.size()) {
  for (const Schedule::Check& rule : schedule_.checks) {
    if (const auto& weight = schedule_.buffers[rule.buffer].weight) check(rule, weight->resident());
  }
  std::map<Weight*, size_t> last_step;
  for (size_t index = 0; index < schedule_.steps.size(); ++index) {
    const Step& step = schedule_.steps[index];
    for_each_weight(schedule_, step, [&](size_t position, const Buffer& buffer) {
      last_step[buffer.weight.get()] = index;
      if (binds_each_run(step, position)) buffer.weight->keep();
    });
    for (const BufferId id : step.buffers) {
      const auto home = id == kNoBuffer ? Buffer::Home::Slot : schedule_.buffers[id].home;
      if (home == Buffer::Home::Input) reads_input_[schedule_.buffers[id].index] = true;
      if (home == Buffer::Home::Input || home == Buffer::Home::Output) is_external_[index] = true;
    }
  }
  // Step by step, so that the GPU never holds more than one weight twice.
  for (size_t index = 0; index < schedule_.steps.size(); ++index) {
    bind_weights(index);
    for_each_weight(schedule_, schedule_.steps[index], [&](size_t, const Buffer& buffer) {
      if (last_step[buffer.weight.get()] == index) buffer.weight->let_go(is_only_schedule);
    });
  }
}

void Binder::bind_weights(size_t index) {
  const Step& step = schedule_.steps[index];
  std::vector<runtime::Storage*> storages(step.buffers.size());
  for_each_weight(schedule_, step,
                  [&](size_t i, const Buffer& buffer) { storages[i] = &buffer.weight->storage(); });
  const bool packs = step.prepared && !step.prepared->is_packed(storages);
  std::vector<gpu::LeaseRef>& leases = constants_[index];
  leases.resize(step.buffers.size());
  for_each_weight(schedule_, step, [&](size_t i, const Buffer& buffer) {
    if (packs || binds_each_run(step, i))
      leases[i] = in_form(buffer.weight->resident(), buffer.form);
  });
  if (step.prepared) step.prepared->pack(storages, leases);
  for_each_weight(schedule_, step, [&](size_t i, const Buffer&) {
    if (!binds_each_run(step, i)) leases[i] = nullptr;
  });
}

gpu::WorkRef Binder::bind(size_t index, const Slots& slots, const Externals& externals) const {
  const Step& step = schedule_.steps[index];
  std::vector<gpu::LeaseRef> leases = constants_[index];
  bool wrapped = false;
  for (size_t i = 0; i < leases.size(); ++i) {
    if (step.buffers[i] == kNoBuffer) continue;
    const Buffer& buffer = schedule_.buffers[step.buffers[i]];
    if (buffer.home == Buffer::Home::Slot) leases[i] = slots[buffer.index];
    if (buffer.home != Buffer::Home::Input && buffer.home != Buffer::Home::Output) continue;
    const auto& tensors = buffer.home == Buffer::Home::Input ? externals.inputs : externals.outputs;
    const runtime::Storage& storage = *Access::storage(tensors[buffer.index]);
    leases[i] = storage.lease;
    wrapped |= storage.wrapped;
  }
  if (step.kind == Step::Kind::Call) {
    return is_external_[index] ? step.prepared->work(device_, leases, wrapped)
                               : step.prepared->bind(leases, false);
  }
  const Buffer& first = schedule_.buffers[step.buffers[0]];
  if (step.kind == Step::Kind::Clear) {
    return runtime::clearing(*leases[0], step.count * gpu_bytes(first.dtype, first.form));
  }
  return runtime::conversion(device_, first.dtype, step.count, *leases[0], first.form, *leases[1],
                             schedule_.buffers[step.buffers[1]].form);
}

std::vector<gpu::WorkRef> Binder::works(const Slots& slots, const Externals& externals) {
  if (generation_ != slots.generation()) {
    for (size_t i = 0; i < works_.size(); ++i) {
      if (!is_external_[i]) works_[i] = bind(i, slots, externals);
    }
    generation_ = slots.generation();
  }
  std::vector<gpu::WorkRef> works = works_;
  for (size_t i = 0; i < works.size(); ++i) {
    if (is_external_[i]) works[i] = bind(i, slots, externals);
  }
  return works;
}

void Binder::check(const Schedule::Check& check, runtime::Storage& storage) const {
  const Step& step = schedule_.steps[check.step];
  try {
    check_contents(step.prepared->manifest(), *check.rule, storage);
  } catch (const RequestError& error) {
    fail<RequestError>("node {}: {}", step.nodes.at(0), error.what());
  }
}

void Binder::check(const Externals& externals) const {
  for (const Schedule::Check& rule : schedule_.checks) {
    const Buffer& buffer = schedule_.buffers[rule.buffer];
    if (buffer.home == Buffer::Home::Input) {
      check(rule, *Access::storage(externals.inputs[buffer.index]));
    }
  }
}

}  // namespace wgk::graph
