#include "cases/timing.h"

#include <algorithm>

#include "base/statistics.h"

namespace wgk::cases {
namespace {

constexpr double kGpuBatchUs = 1500;
constexpr double kWallBatchUs = 12e3;
constexpr double kGraphUs = 500;
constexpr int kMostRecorded = 128;
constexpr double kSlowCallUs = 20e3;

using Queue = std::function<void()>;

void repeat(const Queue& queue, int times) {
  for (int i = 0; i < times; ++i) queue();
}

/// Runs ever longer batches until `duration_us` has passed, and gives the time of one call.
double run_for(const Device& device, const Queue& queue, double duration_us) {
  double total = 0;
  for (int calls = 1;; calls *= 2) {
    const double elapsed = microseconds_of([&] {
      repeat(queue, calls);
      device.wait();
    });
    total += elapsed;
    if (total >= duration_us) return elapsed / calls;
  }
}

enum class Wall : uint8_t { Untimed, Direct, Replayed };

Timing time_queueing(const Device& device, const Queue& queue, Wall mode) {
  device.wait();
  const double estimate = run_for(device, queue, kGpuBatchUs);
  const int batches = estimate > kSlowCallUs ? 3 : 7;
  const auto calls_in = [&](double batch_us) {
    return static_cast<int>(
        std::clamp(batch_us / estimate, estimate > kSlowCallUs ? 1.0 : 4.0, 2000.0));
  };

  Timing timing;
  if (device.info().features.contains("timestamp-query")) {
    const int calls = calls_in(kGpuBatchUs);
    std::vector<double> times(batches);
    for (double& time : times) time = device.time([&] { repeat(queue, calls); }) * 1e6 / calls;
    timing.gpu_us = median(times);
    timing.gpu_spread = relative_spread(times);
    if (mode == Wall::Untimed) return timing;
  }
  // Short batches for the host's share, so that it never has to wait for room in the queue.
  std::vector<double> host(batches);
  for (double& time : host) {
    const int calls = calls_in(kGpuBatchUs);
    time = microseconds_of([&] {
             repeat(queue, calls);
             device.flush();
           }) /
           calls;
    device.wait();
  }
  const int recorded = std::min(calls_in(kGraphUs), kMostRecorded);
  const int replays = std::max(1, static_cast<int>(kWallBatchUs / (estimate * recorded)));
  Queue batch = [&] { repeat(queue, recorded); };
  if (mode != Wall::Direct) batch = std::bind_front(&Graph::replay, device.record(batch));
  std::vector<double> wall(std::min(batches, 5));
  for (double& time : wall) {
    time = microseconds_of([&] {
             repeat(batch, replays);
             device.wait();
           }) /
           (replays * recorded);
  }
  timing.host_us = median(host);
  timing.wall_us = median(wall);
  return timing;
}

}  // namespace

Timing time_call(const Device& device, const Kernel& kernel, const Call& call, bool gpu_only) {
  return time_queueing(
      device, [&] { kernel.run(call); }, gpu_only ? Wall::Untimed : Wall::Replayed);
}

Timing time_runs(const Device& device, const std::function<void()>& run) {
  return time_queueing(device, run, Wall::Direct);
}

Ceilings Ceilings::read(const Json& json) {
  json.allow_keys("a ceilings file", {"launch_us", "gb_per_s", "f32_tflops", "f16_tflops"});
  const auto positive = [&](std::string_view key) {
    const Json& value = json.at(key);
    if (value.number() <= 0) value.fail(std::string(key) + " must be above 0");
    return value.number();
  };
  return {positive("launch_us"), positive("gb_per_s"), positive("f32_tflops"),
          positive("f16_tflops")};
}

Json Ceilings::to_json() const {
  return Json::object({{"launch_us", launch_us},
                       {"gb_per_s", gigabytes_per_second},
                       {"f32_tflops", f32_teraflops},
                       {"f16_tflops", f16_teraflops}});
}

double Ceilings::floor_us(double bytes, double flops, DType dtype) const {
  const double teraflops = dtype == DType::Float16 ? f16_teraflops : f32_teraflops;
  return launch_us + std::max(bytes / gigabytes_per_second * 1e-3, flops / teraflops * 1e-6);
}

}  // namespace wgk::cases
