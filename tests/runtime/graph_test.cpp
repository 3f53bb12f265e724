#include "runtime/support.h"

namespace wgk::test {
namespace {

using Graphs = OnDevice;

TEST_F(Graphs, EachReplayIsOneSubmissionOnTheInputsAsTheyAreNow) {
  const Kernel twice = doubling(gpu);
  const Tensor x = list({0});
  Tensor y;
  const uint64_t live = gpu.stats().live_bytes;
  const Graph graph = gpu.record([&] {
    y = x;
    for (int i = 0; i < 100; ++i) y = y_of(twice, y);
  });
  EXPECT_LE(gpu.stats().live_bytes - live, 3 * 256U);  // The result, and two slots in turn.
  EXPECT_FAILS(DeviceError, "has not been replayed yet", y.read<float>());
  for (const float value : {1, 3}) {
    x.write(Floats{value});
    y_of(twice, list({kStale}));  // Must not be given any of the graph's memory.
    EXPECT_EQ(rise_of(&DeviceStats::submissions, [&] { graph.replay(); }), 1U);
    EXPECT_THAT(y.read<float>(), ElementsAre(value * 0x1p100));
  }
}

TEST_F(Graphs, RecordingRunsNothingAndAGraphMayHoldAnother) {
  const Tensor state = list({1});
  const Graph step = gpu.record([&] { state.copy_from(y_of(doubling(gpu), state)); });
  const Graph two_steps = gpu.record([&] { step.replay(), step.replay(); });
  EXPECT_THAT(state.read<float>(), ElementsAre(1));
  two_steps.replay();
  step.replay();
  EXPECT_THAT(state.read<float>(), ElementsAre(8));
}

TEST_F(Graphs, InputsAreConvertedAndCheckedAtEachReplay) {
  const Kernel narrow = int64_copy(gpu, kAsInt32, kAsInt32);
  const Tensor x = list<int64_t>({1});
  y_of(narrow, x);  // Leaves a converted copy that the graph must not rely on.
  Tensor y;
  const Graph graph = gpu.record([&] { y = y_of(narrow, x); });
  x.write(std::array<int64_t, 1>{-2});
  graph.replay();
  x.write(std::array{INT64_MAX});
  EXPECT_FAILS(RequestError, "must fit in 32 bits", graph.replay());
  EXPECT_THAT(y.read<int64_t>(), ElementsAre(-2));
}

TEST_F(Graphs, ACallAfterAReplaySeesWhatTheGraphWrote) {
  const Kernel narrow = int64_copy(gpu, kAsInt32, kAsInt32);
  const Tensor x = list<int64_t>({1});
  const Graph graph = gpu.record([&] { x.copy_from(list<int64_t>({2})); });
  y_of(narrow, x);
  graph.replay();
  EXPECT_THAT(y_of(narrow, x).read<int64_t>(), ElementsAre(2));
}

TEST_F(Graphs, AConstantIsConvertedAndPackedBeforeTheFirstReplayAndKept) {
  Tensor y;
  const Graph graph = gpu.record([&] {
    const Kernel op = packing(gpu, R"({"dtype": "int64", "storage": "int32"})");
    y = op({{"x", list({1})}, {"w", list<int64_t>({4}, {.constant = true})}})["y"];
  });
  const std::array others{list({kStale}), list({kStale}), list({kStale}), list({kStale})};
  EXPECT_EQ(rise_of(&DeviceStats::dispatches, [&] { graph.replay(); }), 1U);
  EXPECT_THAT(y.read<float>(), ElementsAre(41));
}

TEST_F(Graphs, AReplayThatCannotRunLeavesNoEarlierResultToRead) {
  const Kernel twice = doubling(gpu);
  const Tensor x = list({1});
  Tensor middle;
  const Graph first = gpu.record([&] { middle = y_of(twice, x); });
  const Tensor out = list({kStale});
  const Graph second = gpu.record([&] { twice({{"x", middle}}, {}, {{"y", out}}); });
  EXPECT_FAILS(DeviceError, "not been replayed", second.replay());
  EXPECT_FAILS(DeviceError, "was not computed", out.read<float>());
  first.replay();
  second.replay();
  EXPECT_THAT(out.read<float>(), ElementsAre(4));
}

TEST_F(Graphs, WhatCannotBeRecordedIsRefused) {
  const Tensor x = list({1});
  EXPECT_FAILS(RequestError, "cannot read a tensor while", gpu.record([&] { x.read<float>(); }));
  EXPECT_FAILS(RequestError, "cannot write a tensor while",
               gpu.record([&] { x.write(Floats{2}); }));
  EXPECT_FAILS(RequestError, "already recording", gpu.record([&] { gpu.record([] {}); }));
  EXPECT_THAT(y_of(doubling(gpu), x).read<float>(), ElementsAre(2));
}

}  // namespace
}  // namespace wgk::test
