// A thread that waits for the GPU holds up no other.
#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <future>

#include "support/small_ops.h"

namespace wgk::test {
namespace {

using namespace std::chrono_literals;

class Waiting : public testing::Test {
 protected:
  /// Makes the job one submission that takes many times as long as a slice of waiting.
  void SetUp() override {
    for (int calls = 1; true; calls *= 2) {
      job = gpu.record([&] {
        for (int i = 0; i < calls; ++i) slow({{"x", x}}, {}, {{"y", y}});
      });
      const auto start = std::chrono::steady_clock::now();
      job->replay();
      gpu.wait();
      if (calls > 1 && std::chrono::steady_clock::now() - start > 400ms) break;
    }
    twice({{"x", x}})["y"].read<float>();
  }

  /// Runs `other` on a second thread once `wait` is under way, and expects it to end first.
  void expect_overtaken(const std::function<void()>& wait, const std::function<void()>& other) {
    std::atomic<bool> waiting = true;
    std::future<bool> overtook;
    job->replay();
    hook = [&] {
      overtook = std::async(std::launch::async, [&] {
        other();
        return waiting.load();
      });
    };
    wait();
    waiting = false;
    hook = nullptr;
    ASSERT_TRUE(overtook.valid()) << "the first thread never waited";
    EXPECT_TRUE(overtook.get());
  }

  /// Each round allocates, writes, calls and submits.
  void expect_submissions_to_overtake(const std::function<void()>& wait) {
    std::vector<Tensor> results;
    expect_overtaken(wait, [&] {
      for (int round = 0; round < 10; ++round) {
        results.push_back(twice({{"x", upload_list(gpu, Floats(16, 3))}})["y"]);
        gpu.flush();
      }
    });
    for (const Tensor& result : results) EXPECT_THAT(result.read<float>(), testing::Each(6));
  }

  static inline thread_local std::function<void()> hook;
  Device gpu{{.on_wait = [] {
    if (hook) std::exchange(hook, nullptr)();
  }}};
  Kernel slow = kernel_running(
      gpu, "var v = x[i]; for (var k = 0; k < 50000; k++) { v = sqrt(v * v); } y[i] = round(v);");
  Kernel twice = kernel_running(gpu, "y[i] = 2 * x[i];");
  Tensor x = upload_list(gpu, Floats(16, 1));
  Tensor y = gpu.zeros(DType::Float32, {16});
  std::optional<Graph> job;
};

TEST_F(Waiting, InARead) {
  expect_submissions_to_overtake([&] { EXPECT_THAT(y.read<float>(), testing::Each(1)); });
}

TEST_F(Waiting, ForAllWork) {
  expect_submissions_to_overtake([&] { gpu.wait(); });
}

TEST_F(Waiting, InALargeUpload) {
  const Floats values(13 << 20, 5);  // More than the staging buffers hold.
  Tensor large;
  expect_submissions_to_overtake([&] { large = upload_list(gpu, values); });
  EXPECT_TRUE(large.read<float>() == values);
}

TEST_F(Waiting, ForRoomInTheQueue) {
  const auto fill_queue = [&] {
    for (int i = 0; i < 20; ++i) {
      twice({{"x", x}});
      gpu.flush();
    }
  };
  Tensor result;
  expect_overtaken(fill_queue, [&] {
    result = twice({{"x", upload_list(gpu, Floats(16, 3))}})["y"];
    EXPECT_GT(gpu.stats().live_bytes, 0U);
  });
  EXPECT_THAT(result.read<float>(), testing::Each(6));
}

}  // namespace
}  // namespace wgk::test
