// Calls: outputs, scratch, constants, sharing, and what the caches must keep apart.
#include <algorithm>
#include <random>

#include "runtime/support.h"

namespace wgk::test {
namespace {

using Calls = OnDevice;

TEST_F(Calls, QueuedCallsShareSubmissionsAndAPlan) {
  const Kernel twice = doubling(gpu);
  Tensor x = list({1, -1});
  const uint64_t plans = gpu.stats().plans;
  EXPECT_LE(rise_of(&DeviceStats::submissions,
                    [&] {
                      for (int i = 0; i < 100; ++i) x = y_of(twice, x);
                    }),
            4U);
  EXPECT_EQ(gpu.stats().plans, plans + 1);
  EXPECT_THAT(x.read<float>(), ElementsAre(0x1p100, -0x1p100));
}

TEST_F(Calls, ASuppliedOutputIsWrittenWithNoOtherMemory) {
  const Kernel twice = doubling(gpu);
  const Tensor x = list({1, 2});
  const Tensor y = list({0, 0});
  gpu.trim();
  EXPECT_EQ(rise_of(&DeviceStats::allocations, [&] { twice({{"x", x}}, {}, {{"y", y}}); }), 0U);
  EXPECT_THAT(y.read<float>(), ElementsAre(2, 4));
}

TEST_F(Calls, BadArgumentsAreRefusedBeforeAnyDispatch) {
  const Kernel twice = doubling(gpu);
  const Tensor x = list({1, 2});
  const Tensor foreign = upload_list(modest_device(), Floats{1, 2});
  const uint64_t dispatches = gpu.stats().dispatches;
  EXPECT_FAILS(RequestError, "no input \"z\"; the inputs are x", twice({{"z", x}}));
  EXPECT_FAILS(RequestError, "given twice", twice({{"x", x}, {"x", x}}));
  EXPECT_FAILS(RequestError, "x is a tensor of another device", y_of(twice, foreign));
  EXPECT_FAILS(RequestError, "y is a tensor of another device",
               twice({{"x", x}}, {}, {{"y", foreign}}));
  EXPECT_FAILS(RequestError, "another device", x.copy_from(foreign));
  EXPECT_FAILS(RequestError, "y and x are the same memory",
               twice({{"x", x}}, {}, {{"y", x.reshape({1, 2})}}));
  EXPECT_FAILS(RequestError, "y is a constant tensor",
               twice({{"x", x}}, {}, {{"y", list({0, 0}, {.constant = true})}}));
  EXPECT_THAT(x.read<float>(), ElementsAre(1, 2));
  EXPECT_EQ(gpu.stats().dispatches, dispatches);
}

TEST_F(Calls, AnOptionalOutputExistsOnlyIfAskedFor) {
  const Kernel op = small_kernel(gpu, R"("outputs": {"y": {"dtype": "float32", "shape": "shapes.x"},
      "z": {"dtype": "float32", "shape": "shapes.x", "optional": true}},
    "variants": [{"id": "v", "passes": [{}, {"when": "present.z", "bindings": ["x", "z"], "body": "z[i] = -x[i];"}]}])");
  EXPECT_FAILS(RequestError, "no output \"z\"; they have y", op({{"x", list({3})}})["z"]);
  const Results both = op({{"x", list({3})}}, {}, {"z"});
  EXPECT_EQ(both.variant(), "v_z");
  EXPECT_THAT(both["z"].read<float>(), ElementsAre(-3));
}

TEST_F(Calls, ANameInBothListsIsUpdatedInPlace) {
  const Kernel count = small_kernel(gpu, R"(
    "inputs": {"x": {"dtype": "int64", "storage": "int32"}}, "outputs": {"x": {"dtype": "int64"}},
    "variants": [{"id": "v", "passes": [{"bindings": ["x"], "dispatch": {"x": 1}, "body": "x[0] -= 1;"}]}])");
  const Tensor x = list<int64_t>({1, 7});
  count({{"x", x}});
  EXPECT_THAT(count({{"x", x}})["x"].read<int64_t>(), ElementsAre(-1, 7));
  EXPECT_THAT(x.read<int64_t>(), ElementsAre(-1, 7));
  EXPECT_FAILS(RequestError, "updated in place",
               count({{"x", x}}, {}, {{"x", gpu.zeros(Int64, {2})}}));
}

/// Adds 1 to x, and works in place if y is the same tensor.
Kernel sharing_increment(const Device& device, const std::string& overwritten) {
  return small_kernel(device, R"("inputs": {"x": {"dtype": "int64", "storage": "int32"}},
    "outputs": {"y": {"dtype": "int64", "storage": "int32", "shape": "shapes.x", "mayShare": "x",
                      "overwritten": )" +
                                  overwritten + R"(}},
    "variants": [{"id": "in_place", "when": ["tunables.SHARED.y == true"],
                  "passes": [{"bindings": ["y"], "body": "y[i] += 1;"}]},
                 {"id": "apart", "passes": [{"body": "y[i] = x[i] + 1;"}]}])");
}

TEST_F(Calls, ASharedTensorKeepsItsContentsInAnyFormAndVariant) {
  const Tensor x = list<int64_t>({5});
  for (const char* variant : {"in_place", "apart", "in_place"}) {
    sharing_increment(gpu, "true").run({{{"x", x}}, {}, {{"y", x}}, {}, {}, variant});
  }
  EXPECT_FAILS(PackageError, "must be marked \"overwritten\"",
               sharing_increment(gpu, "false")({{"x", x}}, {}, {{"y", x}}));
  EXPECT_THAT(x.read<int64_t>(), ElementsAre(8));
}

TEST_F(Calls, ScratchIsSharedByPassesAndRoundsAndStartsAtZero) {
  const Kernel series = small_kernel(gpu, R"("args": {"n": {"kind": "u32"}},
    "bindings": {"p": {"struct": [{"name": "t", "type": "f32", "value": "repeat.t"}]}},
    "variants": [{"id": "v", "intermediates": [{"id": "sum", "dtype": "f32", "shape": "shapes.x"}], "passes": [
      {"repeat": {"count": "args.n", "index": "t"},
       "passes": [{"bindings": ["x", "sum", "p"], "body": "sum[i] += p.t * x[i];"}]},
      {"bindings": ["sum", "y"], "body": "y[i] = sum[i];"}]}])");
  const Tensor x = list({1, 2});
  for (const int n : {4, 4, 0, 300}) {  // 300 uniforms take more than a page.
    const int sum = n * (n - 1) / 2;
    EXPECT_THAT(series.run({.inputs = {{"x", x}}, .args = {{"n", n}}})["y"].read<float>(),
                ElementsAre(sum, 2 * sum));
  }
}

TEST_F(Calls, WhatAKernelLeavesUnwrittenIsZeroAndNeverAnEarlierCallsData) {
  const Kernel partial = kernel_running(gpu, "if (i == 1) { y[i] = x[i]; }");
  const Tensor x = list({1, 2, 3});
  EXPECT_EQ(rise_of(&DeviceStats::allocations,
                    [&] {
                      EXPECT_THAT(y_of(partial, x).read<float>(), ElementsAre(0, 2, 0));
                      EXPECT_THAT(gpu.zeros(Float32, {100}).read<float>(), Each(0));
                    }),
            0U);
}

TEST_F(Calls, AConstantIsPackedOnceForAllLengthsAndFreedWithItsTensor) {
  const Kernel op = packing(gpu);
  const uint64_t live = gpu.stats().live_bytes;
  for (const float weight : {1, 2}) {
    const Tensor w = list({weight}, {.constant = true});
    EXPECT_EQ(rise_of(&DeviceStats::dispatches,
                      [&] {
                        for (const size_t length : {1, 2, 3}) {
                          EXPECT_THAT(
                              op({{"x", list(Floats(length, 5))}, {"w", w}})["y"].read<float>(),
                              Each(5 + 10 * weight));
                        }
                      }),
              4U);
  }
  EXPECT_EQ(gpu.stats().live_bytes, live);
}

TEST_F(Calls, AWeightThatIsNotConstantIsPackedEachTime) {
  const Kernel op = packing(gpu);
  const Tensor w = list({1});
  op({{"x", w}, {"w", w}});
  w.write(Floats{2});
  EXPECT_THAT(op({{"x", w}, {"w", w}})["y"].read<float>(), ElementsAre(22));
}

TEST_F(Calls, AShaderErrorNamesTheTemplatesLineAndLeavesTheDeviceWorking) {
  const Kernel broken = kernel_running(gpu, "\ny[i] = {{ 'missing' }};");
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_FAILS(PackageError, "pass0.wgsl.jinja:5: unresolved value 'missing'",
                 y_of(broken, list({1})));
  }
  EXPECT_THAT(y_of(doubling(gpu), list({1})).read<float>(), ElementsAre(2));
}

TEST_F(Calls, RequestsThatDifferInOneThingGiveTheirOwnResultsInAnyOrder) {
  const auto edition = [&](const std::string& constant) {
    return small_kernel(gpu, R"("typeConstraints": {"T": ["float32", "int32"]},
      "inputs": {"x": {"dtype": "T"}, "b": {"dtype": "float32", "optional": true}},
      "attributes": {"a": {"default": 0}}, "tunables": {"a": {"default": 0}},
      "args": {"a": {"kind": "f32", "required": false}},
      "bindings": {"b": {"when": "present.b"}, "p": {"struct": [{"name": "a", "type": "f32", "default": 0}]}},
      "variants": [{"id": "v", "passes": [{"bindings": ["x", "b", "y", "p"], "body":
        "y[i] = f32(x[i]) + {{ 'b[0] +' if present.b }} 10 * {{ attrs.a }} + 100 * {{ tunables.a }} + 1000 * p.a + )" +
                                 constant + R"(;"}]}])");
  };
  const Kernel op = edition("0");
  const Tensor one = list({1});
  struct Request {
    Kernel kernel;
    Call call;
    float result;
  };
  std::vector<Request> requests{{op, {{{"x", one}}}, 1},
                                {op, {{{"x", list<int32_t>({2})}}}, 2},
                                {op, {{{"x", one}, {"b", list({3})}}}, 4},
                                {op, {{{"x", one}, {"b", Tensor()}}}, 1},
                                {op, {.inputs = {{"x", one}}, .attributes = {{"a", 1}}}, 11},
                                {op, {.inputs = {{"x", one}}, .attributes = {{"a", 2}}}, 21},
                                {op, {.inputs = {{"x", one}}, .tunables = {{"a", 1}}}, 101},
                                {op, {.inputs = {{"x", one}}, .args = {{"a", 1}}}, 1001},
                                {edition("5"), {{{"x", one}}}, 6}};
  std::mt19937 random(std::random_device{}());
  for (int round = 0; round < 10; ++round) {
    std::ranges::shuffle(requests, random);
    for (const auto& [kernel, call, result] : requests) {
      EXPECT_THAT(kernel.run(call)["y"].read<float>(), ElementsAre(result));
    }
  }
}

}  // namespace
}  // namespace wgk::test
