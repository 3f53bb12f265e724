// The bounds on the pool, the queue and the disk cache.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#ifdef __linux__
#include <sys/resource.h>
#endif

#include <csignal>

#include "gpu/buffer_pool.h"
#include "store/disk_cache.h"
#include "support/checks.h"
#include "support/devices.h"
#include "support/small_ops.h"

namespace wgk::test {
namespace {

RC_GTEST_PROP(BufferPool, ACapacityHoldsItsBytesAndWastesLittle, ()) {
  const uint64_t bytes = *rc::gen::arbitrary<uint64_t>() >> *rc::gen::inRange(16, 64);
  const uint64_t capacity = gpu::BufferPool::capacity_for(bytes);
  RC_ASSERT(capacity >= bytes);
  RC_ASSERT(capacity % 256 == uint64_t{0});
  RC_ASSERT(capacity <= std::max<uint64_t>(bytes + bytes / 8, 1 << 20));
}

TEST(BufferPool, FreedMemoryIsKeptOnlyUpToItsBound) {
  constexpr uint64_t kBound = 8 << 20;
  const Device device({.pool_bytes = kBound});
  for (int64_t count = 1 << 18; count < 1 << 21; count += count / 8) {
    const Tensor tensor = device.zeros(DType::Float32, {count});
    EXPECT_LE(device.stats().pooled_bytes, kBound);
  }
  EXPECT_GT(device.stats().pooled_bytes, 0U);
  device.trim();
  EXPECT_EQ(device.stats().pooled_bytes, 0U);
}

TEST(BufferPool, WhatItDropsGoesBackToTheSystemEvenIfEverySubmissionIsWaitedFor) {
  if (!has_software_adapter()) GTEST_SKIP() << kNeedsSoftwareAdapter;
  const Device device({.adapter = "software", .pool_bytes = 0});
  const auto use = [&](int64_t mebibytes) {
    device.zeros(DType::Float32, {mebibytes << 18});
    device.wait();
  };
  use(1);
  const int64_t before = resident_mebibytes();
  for (int64_t mebibytes = 16; mebibytes <= 64; mebibytes += 4) use(mebibytes);
  EXPECT_LT(resident_mebibytes() - before, 64 + 48);
  device.trim();
  EXPECT_LT(resident_mebibytes() - before, 48);
}

TEST(Queue, ACallerWhoNeverWaitsIsHeldBackToTheGpusPace) {
  int waits = 0;
  const Device device({.on_wait = [&] { ++waits; }});
  const Kernel slow = kernel_running(
      device, "var v = x[i]; for (var k = 0; k < 10000; k++) { v = cos(v); } y[i] = v;");
  const Tensor x = upload_list(device, Floats(8, 1));
  slow({{"x", x}});
  device.wait();
  waits = 0;
  int calls = 0;
  for (; waits == 0 && calls < 100000; ++calls) slow({{"x", x}});
  EXPECT_LT(calls, 5000);
}

std::span<const std::byte> bytes_of(const std::string& text) {
  return std::as_bytes(std::span(text));
}

TEST(DiskCache, StaysWithinItsCapacityAndKeepsTheNewest) {
  constexpr uint64_t kCapacity = 1 << 20;
  const WorkFolder folder;
  store::DiskCache cache(folder.path, kCapacity);
  const std::string value(10000, 'v');
  for (int i = 0; i < 500; ++i) cache.store(bytes_of(std::to_string(i)), bytes_of(value));
  uint64_t total = 0;
  for (const auto& entry : fs::directory_iterator(folder.path)) total += entry.file_size();
  EXPECT_LE(total, kCapacity);
  EXPECT_EQ(cache.load(bytes_of("0"), {}), 0U);
  std::string loaded(value.size(), ' ');
  EXPECT_EQ(cache.load(bytes_of("499"), std::as_writable_bytes(std::span(loaded))), value.size());
  EXPECT_EQ(loaded, value);
}

TEST(DiskCache, AnEntryUnderAnothersNameIsAMiss) {
  const WorkFolder folder;
  store::DiskCache cache(folder.path);
  cache.store(bytes_of("a"), bytes_of("first"));
  const fs::path first = fs::directory_iterator(folder.path)->path();
  cache.store(bytes_of("b"), bytes_of("other"));
  for (const auto& entry : fs::directory_iterator(folder.path)) {
    if (entry.path() != first) fs::copy(first, entry, fs::copy_options::overwrite_existing);
  }
  std::array<std::byte, 5> value{};
  EXPECT_EQ(cache.load(bytes_of("a"), value), value.size());
  EXPECT_EQ(cache.load(bytes_of("b"), value), 0U);
}

#ifdef __linux__
TEST(DiskCache, AWriteThatFailsHalfwayLeavesTheEarlierEntryAndNothingElse) {
  const WorkFolder folder;
  store::DiskCache cache(folder.path);
  cache.store(bytes_of("key"), bytes_of("earlier"));
  // A limit on the size of files fails a write as a full disk does.
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit capped{100, original.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &capped), 0);
  cache.store(bytes_of("key"), bytes_of(std::string(10000, 'v')));
  setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(cache.load(bytes_of("key"), {}), 7U);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path), {}), 1);
}
#endif

}  // namespace
}  // namespace wgk::test
