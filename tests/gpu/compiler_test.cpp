#include <fmt/core.h>
#include <gtest/gtest.h>

#include <thread>

#include "gpu/gpu.h"
#include "gpu/no_cache.h"

namespace wgk::test {
namespace {

TEST(Compiler, AShaderThatIsWaitedForGoesAheadOfLongerOnes) {
  gpu::Gpu device(std::make_unique<NoCache>(), {});
  const auto compile = [&](size_t seed, int lines) {
    std::string wgsl =
        "@group(0) @binding(0) var<storage, read_write> x: f32;\n"
        "@compute @workgroup_size(1) fn main() {\n";
    for (int line = 0; line < lines; ++line) wgsl += fmt::format("x = sin(x) + {};\n", seed);
    return device.compile(std::to_string(seed), wgsl + "}", {gpu::Slot::ReadWrite}, "test");
  };
  const size_t backlog = 100 * size_t{std::max(1U, std::thread::hardware_concurrency())};
  for (size_t seed = 1; seed <= backlog; ++seed) compile(seed, 200);
  const uint64_t before = device.stats().pipelines;
  device.wait_for(*compile(0, 1));
  EXPECT_LT(device.stats().pipelines - before, backlog / 2);
}

}  // namespace
}  // namespace wgk::test
