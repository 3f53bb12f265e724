#include "gpu/probe.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wgk::gpu {
namespace {

constexpr uint32_t kMostWorkgroups = 1024;
constexpr int kTries = 3;
constexpr int kDispatches = 4;  // In one timing.

// One workgroup keeps a multiprocessor busy.
constexpr const char* kShader = R"(
@group(0) @binding(0) var<storage, read_write> sink: array<f32>;
@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) i: u32) {
  var a = f32(i) * vec4(1.0, 2.0, 3.0, 4.0);
  var b = a + 0.1; var c = a + 0.2; var d = a + 0.3;
  for (var round = 0; round < 2048; round++) {
    a = a * 0.999 + 1.0; b = b * 0.999 + 1.0; c = c * 0.999 + 1.0; d = d * 0.999 + 1.0;
  }
  if (dot(a + b, c + d) < 0.0) { sink[0] = 0.0; }
})";

constexpr uint64_t kSinkBytes = 4;

}  // namespace

uint32_t count_multiprocessors(Gpu& gpu) {
  const LeaseRef sink = gpu.allocate(kSinkBytes, Fit::Sole);
  const auto program = gpu.compile(kShader, kShader, {Slot::ReadWrite}, "probe");
  gpu.wait_for(*program);
  const auto seconds = [&](uint32_t workgroups) {
    const Dispatch dispatch{program, {{sink->buffer(), kSinkBytes, {}}}, {workgroups, 1, 1}};
    const auto work = std::make_shared<Work>(Work{{dispatch}});
    return gpu.time(2, [&](const std::function<void()>& mark) {
      mark();
      for (int i = 0; i < kDispatches; ++i) gpu.enqueue(work);
      mark();
    })[0];
  };
  // With one workgroup too many, some multiprocessor has two, and the grid takes twice as long as
  // one alone. The two timings take turns, since the clocks may be rising.
  const auto runs_at_once = [&](uint32_t count) {
    double together = HUGE_VAL;
    double alone = HUGE_VAL;
    for (int i = 0; i < kTries; ++i) {
      together = std::min(together, seconds(count));
      alone = std::min(alone, seconds(1));
    }
    return together < 1.35 * alone;
  };
  uint32_t many = 4;
  while (many < kMostWorkgroups && runs_at_once(many)) many *= 4;
  uint32_t few = many / 4;
  while (many - few > 1) {
    const uint32_t middle = std::midpoint(few, many);
    (runs_at_once(middle) ? few : many) = middle;
  }
  // Other programs may have been in the way.
  return runs_at_once(few) && !runs_at_once(few + 1) ? few : 0;
}

}  // namespace wgk::gpu
