// Also run under ThreadSanitizer, by the preset tsan.
#include <gmock/gmock.h>

#include <functional>
#include <future>
#include <latch>

#include "runtime/kernel_state.h"
#include "support/checks.h"
#include "support/devices.h"
#include "support/small_ops.h"

namespace wgk::test {
namespace {

using testing::Each;

constexpr int kThreads = 8;

void on_all_threads(const std::function<void(int thread)>& work) {
  std::latch start(kThreads);
  std::array<std::future<void>, kThreads> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads[thread] = std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      work(thread);
    });
  }
  for (auto& thread : threads) thread.get();
}

/// y = x * w + offset, with a constant to convert and pack, and a shader for each offset.
std::shared_ptr<const package::Package> scaling_op() {
  return small_op(R"("attributes": {"offset": {}},
    "inputs": {"x": {"dtype": "float32"}, "w": {"dtype": "int64", "storage": "int32"}},
    "variants": [{"id": "v", "intermediates": [{"id": "s", "dtype": "f32", "shape": [1]}], "passes": [
      {"bindings": ["w", "s"], "dispatch": {"x": 1}, "body": "s[0] = f32(w[0]);"},
      {"bindings": ["x", {"name": "s", "buffer": "read-only-storage"}, "y"],
       "body": "y[i] = x[i] * s[0] + {{ attrs.offset }};"}]}])");
}

Tensor three(const Device& device) { return upload_list<int64_t>(device, {3}, {.constant = true}); }

/// Uses most of the API, with values that no other thread has.
void exercise(const Device& device, const Kernel& scale, const Tensor& weight, int thread,
              int rounds) {
  const int offset = thread % 3;
  const auto scaled = [&](const Tensor& x) {
    return scale({{"x", x}, {"w", weight}}, {{"offset", offset}})["y"];
  };
  const Tensor input = device.zeros(DType::Float32, {4});
  Tensor output;
  const Graph graph = device.record([&] { output = scaled(input); });
  for (int round = 0; round < rounds; ++round) {
    const auto value = static_cast<float>(1000 * thread + round);
    const Tensor y = scaled(upload_list(device, Floats(1 + round % 17 * 9, value)));
    input.write(Floats(4, -value));
    graph.replay();
    EXPECT_FAILS(RequestError, "is required", scale({{"x", y}}));
    EXPECT_THAT(y.read<float>(), Each(3 * value + offset));
    EXPECT_THAT(output.read<float>(), Each(-3 * value + offset));
    if (round % 16 != thread) continue;

    const Floats large(100000, value);
    EXPECT_TRUE(upload_list(device, large).read<float>() == large);
    const Tensor cache = device.upload(Floats{1}, {1, 1, 1});
    const Tensor pair = device.upload(Floats{value, 0}, {1, 1, 1, 2});
    const Kernel rope = device.kernel("ai.onnx.RotaryEmbedding");
    EXPECT_THAT(rope({{"x", pair}, {"cos", cache}, {"sin", cache}})["y"].read<float>(),
                Each(value));
    device.trim();
    EXPECT_GT(device.stats().dispatches, 0U);
  }
}

TEST(Threads, EightShareADeviceAKernelAndAConstant) {
  const Device& device = best_device();
  const Kernel scale = runtime::make_kernel(device, scaling_op());
  const Tensor weight = three(device);
  on_all_threads([&](int thread) { exercise(device, scale, weight, thread, 100); });
}

/// Each recording is long enough to get planning threads of its own.
TEST(Threads, EightPlanLongRecordingsOnOneKernel) {
  const Device& device = best_device();
  const Kernel scale = runtime::make_kernel(device, scaling_op());
  const Tensor weight = three(device);
  on_all_threads([&](int thread) {
    std::vector<Tensor> inputs(24);
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = upload_list(device, Floats(1 + thread + i, 2));
    }
    std::vector<Tensor> outputs(inputs.size());
    const Graph graph = device.record([&] {
      for (size_t i = 0; i < inputs.size(); ++i) {
        outputs[i] = scale({{"x", inputs[i]}, {"w", weight}}, {{"offset", thread % 3}})["y"];
      }
    });
    graph.replay();
    for (const Tensor& y : outputs) EXPECT_THAT(y.read<float>(), Each(6 + thread % 3));
  });
}

TEST(Threads, EightTransferLargeTensorsAtOnce) {
  const Device& device = best_device();
  on_all_threads([&](int thread) {
    const Floats values((4 << 20) + thread, static_cast<float>(thread));
    EXPECT_TRUE(upload_list(device, values).read<float>() == values);
  });
}

TEST(Threads, EightOpenADeviceEachAndShareAPackageAndTheDiskCache) {
  const WorkFolder folder;
  const auto package = scaling_op();
  on_all_threads([&](int thread) {
    const Device device({.cache_folder = folder.path});
    exercise(device, runtime::make_kernel(device, package), three(device), thread, 16);
  });
}

}  // namespace
}  // namespace wgk::test
