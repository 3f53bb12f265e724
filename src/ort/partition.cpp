#include "ort/partition.h"

#include <algorithm>

#include "base/statistics.h"
#include "runtime/rehearsal.h"
#include "runtime/state.h"

namespace wgk::ort {
namespace {

constexpr size_t kTimedRuns = 9;
constexpr auto kUnobserved = [](const auto&...) {};

std::vector<double> medians(const std::vector<std::vector<double>>& runs) {
  std::vector<double> result;
  for (size_t i = 0; i < runs[0].size(); ++i) {
    std::vector<double> samples(runs.size());
    std::ranges::transform(runs, samples.begin(), [&](const auto& run) { return run[i]; });
    result.push_back(median(std::move(samples)));
  }
  return result;
}

}  // namespace

Partition::Partition(DeviceRef device, Memory& memory, Program program, size_t max_plans)
    : device_(std::move(device)),
      memory_(memory),
      program_(std::move(program)),
      plans_(max_plans) {}

std::shared_ptr<const Partition::Plan> Partition::plan_for(const std::vector<Place>& inputs) {
  std::vector<Slot> slots(inputs.size());
  std::string key;
  const auto add_list = [&](const std::vector<int64_t>& list) {
    add_to_key(key, list.size());
    for (const int64_t item : list) add_to_key(key, item);
  };
  for (size_t i = 0; i < inputs.size(); ++i) {
    add_list(slots[i].shape = inputs[i].shape);
    if (!program_.needs_contents(i)) continue;
    std::vector<int64_t>& integers = slots[i].integers.emplace(element_count(inputs[i].shape));
    memory_.read(inputs[i], std::as_writable_bytes(std::span(integers)));
    add_list(integers);
  }
  if (const auto* found = plans_.find(key)) return *found;

  const auto plan = std::make_shared<Plan>(Plan{.inputs = std::move(slots)});
  for (size_t i = 0; i < inputs.size(); ++i) {
    plan->inputs[i].tensor = device_->zeros(inputs[i].dtype.value(), inputs[i].shape);
  }
  const auto& state = runtime::Access::state(*device_);
  const auto calls = [&] {
    plan->outputs = program_.execute(plan->inputs, std::bind_front(&Trace::add, &plan->trace));
  };
  plan->graph = runtime::Recording::of(state, calls, runtime::rehearse(*state, [&] {
                                         program_.execute(plan->inputs, kUnobserved);
                                       }));
  ++plans_made_;
  return plans_.put(std::move(key), plan);
}

void Partition::run(const std::vector<Place>& inputs, const OutputFor& output_for) {
  const std::scoped_lock lock(mutex_);
  latest_ = plan_for(inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    memory_.load(inputs[i], device_, latest_->inputs[i].tensor);
  }
  latest_->graph->replay(gpu::Start::Early);
  for (size_t i = 0; i < latest_->outputs.size(); ++i) {
    const Tensor& output = latest_->outputs[i];
    memory_.store(output, device_, output_for(i, output.shape()));
  }
}

std::vector<double> Partition::time(const Plan& plan) const {
  gpu::Gpu& gpu = runtime::Access::state(*device_)->gpu;
  // The calls are timed in their order, so that each finds the caches as it does in a run.
  const auto timed_run = [&](const std::function<void()>& mark) {
    program_.execute(plan.inputs, kUnobserved);  // Wakes the GPU.
    mark();
    mark();
    program_.execute(plan.inputs, [&](const auto&...) { mark(); });
    program_.execute(plan.inputs, kUnobserved);
    mark();
  };
  std::vector<std::vector<double>> runs(kTimedRuns);
  for (std::vector<double>& run : runs) {
    run = gpu.time(static_cast<uint32_t>(plan.trace.size() + 3), timed_run);
  }
  std::vector<double> times = medians(runs);
  const double cost_of_a_mark = times.front();
  times.erase(times.begin());
  for (double& time : times) time = 1e6 * std::max(time - cost_of_a_mark, 0.0);
  return times;
}

Json Partition::describe(bool timed) {
  const std::scoped_lock lock(mutex_);
  Json json = Json::object({{"plans_made", plans_made_},
                            {"plans_kept", plans_.size()},
                            {"weight_bytes", program_.weight_bytes()}});
  const Trace none;
  const Trace& trace = latest_ ? latest_->trace : none;
  json.add("packed_bytes", trace.packed_bytes());
  json.add("activation_bytes", trace.activation_bytes());
  Json calls = trace.describe();
  if (timed && latest_) {
    const std::vector<double> times = time(*latest_);
    for (size_t i = 0; i < trace.size(); ++i) calls.children()[i].add("gpu_us", times[i]);
    json.add("gpu_us", times.back());
  }
  json.add("calls", std::move(calls));
  return json;
}

}  // namespace wgk::ort
