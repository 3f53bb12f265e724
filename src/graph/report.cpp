#include "graph/report.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/statistics.h"
#include "runtime/convert.h"

namespace wgk::graph {
namespace {

constexpr size_t kTimedRuns = 9;

Externals zeros_for(const Schedule& schedule, const std::shared_ptr<runtime::DeviceState>& device) {
  Externals externals;
  for (const Buffer& buffer : schedule.buffers) {
    if (buffer.home != Buffer::Home::Input && buffer.home != Buffer::Home::Output) continue;
    auto& tensors = buffer.home == Buffer::Home::Input ? externals.inputs : externals.outputs;
    tensors.resize(std::max(tensors.size(), buffer.index + 1));
    if (tensors[buffer.index]) continue;
    tensors[buffer.index] =
        runtime::Access::new_tensor(device, buffer.dtype, buffer.form, buffer.shape);
    device->gpu.enqueue(
        runtime::clearing(*runtime::Access::storage(tensors[buffer.index])->lease, buffer.bytes()));
  }
  return externals;
}

Json describe_call(const Step& step) {
  const plan::Plan& plan = step.prepared->plan();
  const plan::Request& request = step.prepared->request();
  const auto& ports = step.op->manifest().ports;
  Json inputs = Json::object();
  Json outputs = Json::object();
  Json constants = Json::list();
  for (size_t i = 0; i < ports.size(); ++i) {
    if (!plan.resources[i]) continue;
    const plan::TensorLayout& layout = plan.resource(i).layout;
    const Json tensor =
        Json::object({{"dtype", to_string(layout.dtype)}, {"shape", Json::list(layout.shape)}});
    if (ports[i].is_input) inputs.add(ports[i].name, tensor);
    if (ports[i].is_output) outputs.add(ports[i].name, tensor);
    if (request.tensors[i] && request.tensors[i]->constant) constants.push(ports[i].name);
  }
  return Json::object(
      {{"nodes", Json::list(step.nodes)},
       {"op", step.op->manifest().op_id()},
       {"variant", plan.variant->id},
       {"dispatches", std::ranges::count(plan.dispatches, false, &plan::Dispatch::constant)},
       {"attrs", Json(Value(request.attributes))},
       {"args", Json(Value(request.args))},
       {"inputs", std::move(inputs)},
       {"outputs", std::move(outputs)},
       {"constants", std::move(constants)}});
}

/// The most that inputs, intermediates and outputs hold at one time.
uint64_t activation_bytes(const Schedule& schedule) {
  std::vector<int64_t> changes(schedule.steps.size() + 1);
  const std::vector<Lifetime> lives = lifetimes(schedule);
  for (size_t id = 0; id < lives.size(); ++id) {
    if (lives[id].first == SIZE_MAX || schedule.buffers[id].weight) continue;
    const auto bytes = static_cast<int64_t>(schedule.buffers[id].bytes());
    changes[lives[id].first] += bytes;
    changes[lives[id].last + 1] -= bytes;
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return static_cast<uint64_t>(std::ranges::max(changes));
}

uint64_t packed_bytes(const Schedule& schedule) {
  uint64_t bytes = 0;
  for (const Step& step : schedule.steps) {
    if (!step.prepared) continue;
    const size_t ports = step.op->manifest().ports.size();
    for (const auto& scratch : std::span(step.prepared->plan().resources).subspan(ports)) {
      if (scratch && scratch->constant) bytes += scratch->layout.bytes();
    }
  }
  return bytes;
}

}  // namespace

std::vector<double> time_steps(Binder& binder, const Slots& slots,
                               const std::shared_ptr<runtime::DeviceState>& device) {
  gpu::Gpu& gpu = device->gpu;
  const Externals externals = zeros_for(binder.schedule(), device);
  const std::vector<gpu::WorkRef> works = binder.works(slots, externals);
  // The steps are timed in their order, so that each finds the caches as it does in a run.
  const auto timed_run = [&](const std::function<void()>& mark) {
    gpu.submit(works, gpu::Start::Whole);  // Wakes the GPU.
    mark();
    mark();
    for (const gpu::WorkRef& work : works) {
      gpu.enqueue(work);
      mark();
    }
    gpu.submit(works, gpu::Start::Whole);
    mark();
  };
  std::vector<std::vector<double>> samples(works.size() + 2);
  for (size_t run = 0; run < kTimedRuns; ++run) {
    const std::vector<double> seconds =
        gpu.time(static_cast<uint32_t>(works.size() + 3), timed_run);
    for (size_t i = 0; i < samples.size(); ++i) samples[i].push_back(seconds[i]);
  }
  const double cost_of_a_mark = median(samples[0]);
  std::vector<double> times;
  for (const std::vector<double>& each : std::span(samples).subspan(1)) {
    times.push_back(1e6 * std::max(median(each) - cost_of_a_mark, 0.0));
  }
  return times;
}

Json describe(const Program& program, const Schedule& schedule, const std::vector<double>& times) {
  Json calls = Json::list();
  Json copies = Json::list();
  for (size_t i = 0; i < schedule.steps.size(); ++i) {
    const Step& step = schedule.steps[i];
    if (step.kind == Step::Kind::Clear) continue;
    const Buffer* copied = step.prepared ? nullptr : &schedule.buffers[step.buffers[1]];
    Json entry =
        copied == nullptr
            ? describe_call(step)
            : Json::object({{"nodes", Json::list(step.nodes)}, {"bytes", copied->bytes()}});
    if (!times.empty()) entry.add("gpu_us", times[i]);
    (copied == nullptr ? calls : copies).push(std::move(entry));
  }
  uint64_t weight_bytes = 0;
  uint64_t freed_bytes = 0;
  for (const auto& [contents, weight] : program.weights) {
    weight_bytes += weight->storage().bytes();
    if (!weight->storage().lease) freed_bytes += weight->storage().bytes();
  }
  Json json = Json::object({{"calls", std::move(calls)},
                            {"copies", std::move(copies)},
                            {"weight_bytes", weight_bytes},
                            {"packed_bytes", packed_bytes(schedule)},
                            {"freed_bytes", freed_bytes},
                            {"activation_bytes", activation_bytes(schedule)}});
  if (!times.empty()) json.add("gpu_us", times.back());
  return json;
}

}  // namespace wgk::graph
