// wgk::Model from C++. tests/models has the rest, from Python.
#include "runtime/support.h"
#include "support/onnx_writer.h"

namespace wgk::test {
namespace {

using Models = OnDevice;

std::vector<std::byte> bytes_of(const std::string& text) {
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

TEST_F(Models, ItRunsAndItsStateGrowsInPlace) {
  const Model model(gpu, bytes_of(onnx_file({onnx_port("past", {-1}), onnx_port("x", {1})},
                                            {onnx_port("present", {-1}), onnx_port("y", {-1})},
                                            {onnx_node("Concat", {"past", "x"}, {"present"},
                                                       {onnx_attribute("axis", 0)}),
                                             onnx_node("Mul", {"present", "x"}, {"y"})})));
  EXPECT_EQ(model.inputs()[0].shape, Shape{-1});
  EXPECT_THAT(model.run({{"past", list({1})}, {"x", list({2})}})["y"].read<float>(),
              ElementsAre(2, 4));

  const State state = model.state({{"past", "present"}}, 4);
  model.run({{"past", list({1})}, {"x", list({2})}}, state);
  EXPECT_THAT(model.run({{"x", list({3})}}, state)["y"].read<float>(), ElementsAre(3, 6, 9));
  EXPECT_THAT(state["past"].read<float>(), ElementsAre(1, 2, 3));
  EXPECT_FAILS(RequestError, "the input x is required", model.run({{"past", list({1})}}));
}

TEST_F(Models, AVariantWhoseExperimentalWgslIsRejectedYieldsWithOneWarning) {
  constexpr const char* kMatrices = "chromium-experimental-subgroup-matrix";
  if (!gpu.info().features.contains(kMatrices)) GTEST_SKIP() << "the adapter has no matrices";
  const Device device;
  const auto load = [&] {
    return small_kernel(device, R"("variants": [
      {"id": "matrix", "priority": 1, "requires": {"features": ["chromium-experimental-subgroup-matrix"]},
       "passes": [{"body": "y[i] = subgroupMatrixLoadOfAnotherDawn(x[i]);"}]},
      {"id": "plain", "passes": [{"body": "y[i] = 2 * x[i];"}]}])");
  };
  const Tensor x = upload_list<float>(device, {1, 2});
  testing::internal::CaptureStderr();
  const Results direct = load()({{"x", x}});
  Tensor recorded;
  device.record([&] { recorded = y_of(load(), x); }).replay();
  const std::string warning = testing::internal::GetCapturedStderr();

  EXPECT_EQ(direct.variant(), "plain");
  EXPECT_THAT(direct["y"].read<float>(), ElementsAre(2, 4));
  EXPECT_THAT(recorded.read<float>(), ElementsAre(2, 4));
  EXPECT_THAT(warning, testing::StartsWith("wgk: warning: doing without chromium-experimental"));
  EXPECT_EQ(warning.rfind("wgk: warning"), 0U);
  EXPECT_FAILS(PackageError, "subgroupMatrixLoadOfAnotherDawn",
               load().run({.inputs = {{"x", x}}, .variant = "matrix"}));
}

}  // namespace
}  // namespace wgk::test
