// Buffers that are not pooled, and the marks that failed work leaves on buffers.
#include <gmock/gmock.h>

#include "gpu/faults.h"
#include "gpu/no_cache.h"
#include "support/checks.h"
#include "support/devices.h"

namespace wgk::test {
namespace {

using gpu::Fit;
using gpu::LeaseRef;

gpu::WorkRef copying(const LeaseRef& from, const LeaseRef& to) {
  return std::make_shared<gpu::Work>(
      gpu::Work{{gpu::Copy{from->buffer(), to->buffer(), 4}}, {from->buffer()}, {to->buffer()}});
}

class Buffers : public testing::Test {
 protected:
  gpu::Gpu device{std::make_unique<NoCache>(), {}};
};

TEST_F(Buffers, ASoleBufferServesItsQueuedWorkAndIsNotPooled) {
  const LeaseRef kept = device.allocate(4);
  LeaseRef sole = device.allocate(1000000, Fit::Sole);
  EXPECT_EQ(sole->capacity(), 1000192U);
  std::array<float, 1> value{7};
  device.write(sole->buffer(), std::as_bytes(std::span(value)));
  device.enqueue(copying(sole, kept));
  sole = nullptr;
  EXPECT_EQ(device.stats().live_bytes, kept->capacity());
  EXPECT_EQ(device.stats().pooled_bytes, 0U);
  const LeaseRef next = device.allocate(1000000, Fit::Sole);  // This destroys the first.
  value = {};
  device.read(kept->buffer(), std::as_writable_bytes(std::span(value)));
  EXPECT_EQ(value[0], 7);
}

TEST(BuffersInHostMemory, ASoleBuffersMemoryGoesBackToTheSystem) {
  if (!has_software_adapter()) GTEST_SKIP() << kNeedsSoftwareAdapter;
  gpu::Gpu device{std::make_unique<NoCache>(), {.adapter = "software"}};
  const std::vector<std::byte> weights(64 << 20);
  const auto load = [&] {
    const LeaseRef sole = device.allocate(weights.size(), Fit::Sole);
    device.write(sole->buffer(), weights);
  };
  load();
  device.finish();
  const int64_t before = resident_mebibytes();
  for (int i = 0; i < 6; ++i) load();
  EXPECT_LT(resident_mebibytes() - before, 2 * 64 + 32);
  device.finish();
  EXPECT_LT(resident_mebibytes() - before, 32);
}

// Only a browser is slow enough to answer after more work has been queued.
TEST_F(Buffers, ALateFailureMarksWhatWasMadeOfItsResultsAndNotWhatWasOverwritten) {
  const auto fresh = [&] { return device.allocate(4); };
  const LeaseRef sound = fresh();
  const LeaseRef failed = fresh();
  const LeaseRef overwritten = fresh();
  const LeaseRef derived = fresh();
  const LeaseRef derived_later = fresh();
  gpu::mark_failed(std::array{copying(sound, failed), copying(sound, overwritten)},
                   std::array{copying(overwritten, derived), copying(sound, overwritten),
                              copying(overwritten, derived_later)},
                   "refused");
  for (const LeaseRef& lease : {failed, derived}) {
    EXPECT_FAILS(DeviceError, "not computed: refused", gpu::throw_if_faulty(*lease->buffer()));
  }
  for (const LeaseRef& lease : {sound, overwritten, derived_later}) {
    EXPECT_NO_THROW(gpu::throw_if_faulty(*lease->buffer()));
  }
}

}  // namespace
}  // namespace wgk::test
