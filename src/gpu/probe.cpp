#include "gpu/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wgk::gpu {
namespace {

constexpr uint32_t kMostWorkgroups = 1024;
constexpr int kTries = 3;
constexpr int kDispatches = 4;  // In one timing.

// In each shader, one workgroup keeps a multiprocessor busy.
constexpr double kScalarProducts = 256.0 * 16 * 2048;
constexpr const char* kScalarShader = R"(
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

constexpr double kMatricesInSubgroup = 4 * 512;
constexpr const char* kMatrixShader = R"(
enable f16;
enable chromium_experimental_subgroup_matrix;
@group(0) @binding(0) var<storage, read_write> sink: array<f32>;
alias Sums = subgroup_matrix_result<f32, {0}, {0}>;
@compute @workgroup_size(256)
fn main(@builtin(num_workgroups) grid: vec3u) {{
  let left = subgroup_matrix_left<f16, {0}, {0}>(f16(grid.y));
  let right = subgroup_matrix_right<f16, {0}, {0}>(f16(grid.z));
  var sums = array(Sums(0.0), Sums(1.0), Sums(2.0), Sums(3.0));
  for (var round = 0; round < 512; round++) {{
    for (var i = 0; i < 4; i++) {{ sums[i] = subgroupMatrixMultiplyAccumulate(left, right, sums[i]); }}
  }}
  for (var i = 0u; i < 4u; i++) {{ subgroupMatrixStore<row_major>(&sink, 256u * i, sums[i], {0}u); }}
}})";
constexpr uint64_t kSinkBytes = 4096;

/// The side of the square matrices that the tiles would use, or 0.
uint32_t matrix_side(const DeviceInfo& info) {
  if (!info.features.contains("shader-f16")) return 0;
  uint32_t side = 0;
  for (const MatrixConfig& config : info.matrix_configs) {
    const bool suits = config.component_type == "f16" && config.result_type == "f32" &&
                       config.m == config.n && config.n == config.k && config.m <= 16;
    if (suits) side = std::max(side, config.m);
  }
  return side;
}

class Probe {
 public:
  explicit Probe(Gpu& gpu) : gpu_(gpu), sink_(gpu.allocate(kSinkBytes, Fit::Sole)) {}

  std::shared_ptr<Program> compile(const std::string& wgsl) const {
    return gpu_.compile(wgsl, wgsl, {Slot::ReadWrite}, "probe");
  }

  /// How long a grid takes, over one workgroup of `usual`. They take turns, since the clocks may
  /// be rising.
  double time_ratio(const std::shared_ptr<Program>& program, uint32_t workgroups,
                    const std::shared_ptr<Program>& usual) const {
    double own = HUGE_VAL;
    double unit = HUGE_VAL;
    for (int i = 0; i < kTries; ++i) {
      own = std::min(own, seconds(program, workgroups));
      unit = std::min(unit, seconds(usual, 1));
    }
    return own / unit;
  }

 private:
  double seconds(const std::shared_ptr<Program>& program, uint32_t workgroups) const {
    gpu_.wait_for(*program);
    const Dispatch dispatch{program, {{sink_->buffer(), kSinkBytes, {}}}, {workgroups, 1, 1}};
    const auto work = std::make_shared<Work>(Work{{dispatch}});
    return gpu_.time(2, [&](const std::function<void()>& mark) {
      mark();
      for (int i = 0; i < kDispatches; ++i) gpu_.enqueue(work);
      mark();
    })[0];
  }

  Gpu& gpu_;
  LeaseRef sink_;
};

}  // namespace

Measures probe(Gpu& gpu) {
  const Probe probe(gpu);
  const uint32_t side = matrix_side(gpu.info());
  const auto scalars = probe.compile(kScalarShader);
  const auto matrices = side > 0 ? probe.compile(fmt::format(kMatrixShader, side)) : nullptr;

  // With one workgroup too many, some multiprocessor has two, and the grid takes twice as long.
  const auto runs_at_once = [&](uint32_t count) {
    return probe.time_ratio(scalars, count, scalars) < 1.35;
  };
  uint32_t many = 4;
  while (many < kMostWorkgroups && runs_at_once(many)) many *= 4;
  uint32_t few = many / 4;
  while (many - few > 1) {
    const uint32_t middle = std::midpoint(few, many);
    (runs_at_once(middle) ? few : many) = middle;
  }

  if (!runs_at_once(few) || runs_at_once(few + 1)) return {};  // Other programs are in the way.

  Measures measures{few};
  if (!matrices) return measures;
  const double subgroups = 256.0 / gpu.info().subgroup_max_size;
  const double products = subgroups * kMatricesInSubgroup * std::pow(side, 3);
  try {
    const double speedup = products / kScalarProducts / probe.time_ratio(matrices, 1, scalars);
    measures.matrix_speedup = static_cast<uint32_t>(std::lround(speedup));
  } catch (const ShaderError&) {
    return measures;  // This Dawn spells the experimental matrices in another way.
  }
  return measures;
}

}  // namespace wgk::gpu
