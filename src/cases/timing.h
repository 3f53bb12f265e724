// Timing a call, and the least time that the hardware allows it.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "base/json.h"
#include "wgk/device.h"

namespace wgk::cases {

/// Of the file that `wgk bench --json` writes.
inline constexpr int kResultsVersion = 1;

/// Microseconds a call, each the median of several batches of calls back to back.
struct Timing {
  std::optional<double> gpu_us;  ///< From timestamps, if the device has them.
  double gpu_spread = 0;         ///< Their interquartile range over their median.
  double host_us = 0;            ///< To queue and submit.
  double wall_us = 0;            ///< Replayed from a graph, as peers are, with one wait.
};

/// With `gpu_only`, host_us and wall_us stay 0 on a device with timestamps.
Timing time_call(const Device& device, const Kernel& kernel, const Call& call,
                 bool gpu_only = false);

/// Of a model, whose `run` is a graph already.
Timing time_runs(const Device& device, const std::function<void()>& run);

template <class Work>
double microseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The measured limits of one GPU.
struct Ceilings {
  double launch_us = 0;
  double gigabytes_per_second = 0;
  double f32_teraflops = 0;
  double f16_teraflops = 0;

  static Ceilings read(const Json& json);
  Json to_json() const;
  double floor_us(double bytes, double flops, DType dtype) const;
};

}  // namespace wgk::cases
