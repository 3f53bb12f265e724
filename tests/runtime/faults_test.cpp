// A host program's device, and devices that fail.
#include <webgpu/webgpu_cpp.h>

#ifdef __linux__
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <fstream>
#include <future>

#include "runtime/state.h"
#include "runtime/support.h"
#include "wgk/interop.h"

namespace wgk::test {
namespace {

constexpr wgpu::BufferUsage kShareable =
    wgpu::BufferUsage::Storage | wgpu::BufferUsage::CopySrc | wgpu::BufferUsage::CopyDst;

/// A device as a host program would make it, with no optional feature, and wgk on top of it.
class OnHostDevice : public testing::Test {
 protected:
  static wgpu::Device request_device(const wgpu::Instance& instance, const char* toggle = nullptr) {
    wgpu::Adapter adapter;
    const auto receive = [&](wgpu::RequestAdapterStatus, wgpu::Adapter found, wgpu::StringView) {
      adapter = std::move(found);
    };
    instance.WaitAny(instance.RequestAdapter(nullptr, wgpu::CallbackMode::WaitAnyOnly, receive),
                     UINT64_MAX);
    wgpu::DawnTogglesDescriptor toggles;
    toggles.enabledToggleCount = toggle == nullptr ? 0 : 1;
    toggles.enabledToggles = &toggle;
    wgpu::DeviceDescriptor descriptor;
    descriptor.nextInChain = &toggles;
    descriptor.SetDeviceLostCallback(
        wgpu::CallbackMode::AllowSpontaneous,
        [](const wgpu::Device&, wgpu::DeviceLostReason, wgpu::StringView) {});
    return adapter.CreateDevice(&descriptor);
  }

  wgpu::Buffer buffer_holding(float value, wgpu::BufferUsage usage = kShareable) const {
    const wgpu::BufferDescriptor descriptor{.usage = usage, .size = sizeof value};
    wgpu::Buffer buffer = host.CreateBuffer(&descriptor);
    host.GetQueue().WriteBuffer(buffer, 0, &value, sizeof value);
    return buffer;
  }

  Tensor wrapped(const wgpu::Buffer& buffer) const {
    return interop::wrap_buffer(gpu, buffer.Get(), Float32, {1});
  }

  wgpu::Instance instance{interop::instance_of(best_device())};
  wgpu::Device host = request_device(instance);
  Device gpu = interop::wrap_device(instance.Get(), host.Get());
  Kernel twice = doubling(gpu);
};

TEST_F(OnHostDevice, CallsReadAndWriteTheHostsBuffers) {
  const wgpu::Buffer out = buffer_holding(0);
  twice({{"x", wrapped(buffer_holding(3))}}, {}, {{"y", wrapped(out)}});
  EXPECT_THAT(wrapped(out).read<float>(), ElementsAre(6));
  EXPECT_EQ(interop::device_of(gpu), host.Get());
}

TEST_F(OnHostDevice, TheHostsCommandsSeeAResult) {
  const Tensor y = y_of(twice, upload_list(gpu, Floats{4}));
  const wgpu::Buffer out = buffer_holding(0);
  const wgpu::CommandEncoder encoder = host.CreateCommandEncoder();
  encoder.CopyBufferToBuffer(interop::buffer_of(y), 0, out, 0, sizeof(float));
  const wgpu::CommandBuffer commands = encoder.Finish();
  host.GetQueue().Submit(1, &commands);
  EXPECT_THAT(wrapped(out).read<float>(), ElementsAre(8));
}

TEST_F(OnHostDevice, WhatTheHostWritesIsNeverHiddenByAConvertedCopy) {
  const Kernel narrow = int64_copy(gpu, kAsInt32, kAsInt32);
  const Tensor x = upload_list<int64_t>(gpu, {1});
  y_of(narrow, x);
  const int64_t value = 2;
  host.GetQueue().WriteBuffer(interop::buffer_of(x), 0, &value, sizeof value);
  EXPECT_THAT(y_of(narrow, x).read<int64_t>(), ElementsAre(2));
}

TEST_F(OnHostDevice, UnfitBuffersAreRefused) {
  const wgpu::Buffer buffer = buffer_holding(1);
  EXPECT_FAILS(RequestError, "usages", wrapped(buffer_holding(1, wgpu::BufferUsage::CopyDst)));
  EXPECT_FAILS(RequestError, "has 4 bytes, and the tensor needs 8",
               interop::wrap_buffer(gpu, buffer.Get(), Float32, {2}));
  EXPECT_FAILS(DeviceError, "sharing a buffer",
               interop::wrap_buffer(best_device(), buffer.Get(), Float32, {1}));
  EXPECT_FAILS(RequestError, "same memory",
               twice({{"x", wrapped(buffer)}}, {}, {{"y", wrapped(buffer)}}));
}

TEST_F(OnHostDevice, NoResultOfARefusedSubmissionCanBeReadOrUsed) {
  const wgpu::Buffer buffer = buffer_holding(1);
  const Tensor innocent = y_of(twice, upload_list(gpu, Floats{1}));
  const Tensor y = y_of(twice, wrapped(buffer));
  buffer.Destroy();
  gpu.flush();
  EXPECT_FAILS(DeviceError, "destroyed", gpu.wait());
  gpu.wait();
  EXPECT_FAILS(DeviceError, "was not computed", y.read<float>());
  EXPECT_FAILS(DeviceError, "was not computed", y_of(twice, innocent));
  y.write(Floats{5});
  EXPECT_THAT(y_of(twice, y).read<float>(), ElementsAre(10));
}

TEST_F(OnHostDevice, AReadReportsTheRefusalOfAnySubmissionBeforeIt) {
  const Tensor sound = upload_list(gpu, Floats{1});
  gpu.wait();
  for (const bool flushed : {false, true}) {
    const wgpu::Buffer buffer = buffer_holding(1);
    const Tensor y = y_of(twice, wrapped(buffer));
    buffer.Destroy();
    if (flushed) gpu.flush();
    EXPECT_FAILS(DeviceError, "destroyed", sound.read<float>());
    EXPECT_THAT(sound.read<float>(), ElementsAre(1));
    EXPECT_FAILS(DeviceError, "was not computed", y.read<float>());
  }
}

TEST_F(OnHostDevice, ADeviceWithoutWgslsGuaranteesIsRefused) {
  for (const char* toggle : {"disable_robustness", "disable_workgroup_init"}) {
    const wgpu::Device unsafe = request_device(instance, toggle);
    EXPECT_FAILS(RequestError, toggle, interop::wrap_device(instance.Get(), unsafe.Get()));
  }
}

TEST_F(OnHostDevice, ThreadsTakeTurnsOnADeviceThatDoesNotLockItself) {
  const Floats values(1 << 20, 3);
  const Tensor large = upload_list(gpu, values);
  const auto transfer = [&] {
    for (int round = 0; round < 20; ++round) {
      large.write(values);
      EXPECT_TRUE(large.read<float>() == values);
    }
  };
  [[maybe_unused]] const auto other = std::async(std::launch::async, transfer);
  transfer();
}

TEST(Faults, AnErrorOutsideAnyScopeIsReportedOnceAndBlamesNoShader) {
  const Device gpu;
  wgpu::Device(interop::device_of(gpu)).InjectError(wgpu::ErrorType::Validation, "a stray error");
  const Tensor y = y_of(doubling(gpu), upload_list(gpu, Floats{1}));
  EXPECT_FAILS(DeviceError, "a stray error", y.read<float>());
  EXPECT_THAT(y.read<float>(), ElementsAre(2));
}

TEST(Faults, ALostDeviceFailsEveryReadAndANewOneWorks) {
  for (const bool destroyed : {false, true}) {
    const Device gpu;
    const Kernel twice = doubling(gpu);
    const Tensor submitted = y_of(twice, upload_list(gpu, Floats{1}));
    EXPECT_THAT(y_of(twice, submitted).read<float>(), ElementsAre(4));
    const Tensor queued = y_of(twice, submitted);
    const wgpu::Device device(interop::device_of(gpu));
    destroyed ? device.Destroy() : device.ForceLoss(wgpu::DeviceLostReason::Unknown, "unplugged");
    EXPECT_FAILS(DeviceLostError, destroyed ? "is lost" : "unplugged", queued.read<float>());
    EXPECT_FAILS(DeviceLostError, "is lost", submitted.read<float>());
    EXPECT_FAILS(DeviceLostError, "is lost", gpu.wait());
    EXPECT_FAILS(DeviceLostError, "is lost", upload_list(gpu, Floats(1 << 20)));
    EXPECT_FAILS(DeviceLostError, "is lost", y_of(small_kernel(gpu), submitted));
  }
}

/// A device that is busy for several wait slices, with a hook into the wait.
class WhileWaiting : public testing::Test {
 protected:
  /// Reads results until one has to be waited for long enough to run the hook.
  void keep_busy() {
    for (int round = 0; round < 20 && hook; ++round) {
      for (int i = 0; i < 10 << std::min(round, 10); ++i) y = y_of(slow, x);
      y.read<float>();
    }
  }

  std::function<void()> hook;
  Device gpu{{.on_wait = [this] {
    if (hook) std::exchange(hook, nullptr)();
  }}};
  Kernel slow = kernel_running(
      gpu,
      "var v = x[i]; for (var k = 0; k < 20000; k++) { v = cos(sin(v - 1)); } y[i] = round(v);");
  Tensor x = upload_list(gpu, Floats(16, 1));
  Tensor y = y_of(slow, x);
};

TEST_F(WhileWaiting, AnInterruptedWaitLeavesTheDeviceUsable) {
  hook = [] { throw std::logic_error("interrupted"); };
  EXPECT_FAILS(std::logic_error, "interrupted", keep_busy());
  EXPECT_THAT(y.read<float>(), Each(1));
}

TEST_F(WhileWaiting, LosingTheDeviceEndsTheWait) {
  hook = [device = wgpu::Device(interop::device_of(gpu))] {
    device.ForceLoss(wgpu::DeviceLostReason::Unknown, "unplugged");
  };
  EXPECT_FAILS(DeviceLostError, "unplugged", keep_busy());
}

TEST(Faults, TensorsKernelsAndGraphsOutliveTheirDeviceObject) {
  std::optional<Device> gpu(std::in_place);
  const Kernel twice = doubling(*gpu);
  Tensor y;
  const Graph graph = gpu->record([&] { y = y_of(twice, upload_list(*gpu, Floats{1})); });
  gpu.reset();
  graph.replay();
  EXPECT_THAT(y_of(twice, y).read<float>(), ElementsAre(4));
}

#ifdef __linux__
// Run by test_adapters.py, which installs that adapter.
TEST(OnSwiftShader, AfterRunningOutOfMemoryTheDeviceStillWorks) {
  // Its memory is the process's, which can be capped. lavapipe does not report running out.
  const Device gpu;
  if (!gpu.info().name.starts_with("SwiftShader")) GTEST_SKIP() << "needs SwiftShader";
  const Kernel twice = doubling(gpu);
  const Tensor x = y_of(twice, upload_list(gpu, Floats{1}));
  EXPECT_THAT(x.read<float>(), ElementsAre(2));

  rlimit original{};
  getrlimit(RLIMIT_AS, &original);
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit capped{pages * getpagesize() + (rlim_t{900} << 20), original.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &capped), 0);
  gpu::Gpu& memory = runtime::Access::state(gpu)->gpu;
  std::vector<gpu::LeaseRef> held;
  EXPECT_FAILS(OutOfMemoryError, "out of memory while allocating 256 MiB",
               while (held.size() < 8) held.push_back(memory.allocate(256 << 20)));
  held.clear();
  EXPECT_NO_THROW(memory.allocate(160 << 20));  // Fits only once the pool has been given back.
  setrlimit(RLIMIT_AS, &original);
  EXPECT_THAT(y_of(twice, x).read<float>(), ElementsAre(4));
}
#endif

}  // namespace
}  // namespace wgk::test
