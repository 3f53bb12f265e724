// With VARIES, new sizes must soon stop making new shaders. No GPU is needed.
#include <gtest/gtest.h>

#include <set>

#include "plan/planner.h"
#include "support/saved_device.h"

namespace wgk::test {
namespace {

using InputShapes = std::vector<std::pair<std::string, Shape>>;

/// The shaders that one node of a model needs, over all the sizes that it meets.
class VaryingNode {
 public:
  VaryingNode(const std::string& op, std::string_view attributes, std::string_view varies)
      : planner_(package::Package::open(op), saved_h100()),
        attributes_(Json::parse(attributes, "attributes").values()),
        varies_(Json::parse(varies, "varies").value()) {}

  void meet(const InputShapes& inputs, DType dtype) {
    plan::Request request{{}, attributes_, {}, {{"VARIES", varies_}}, {}};
    request.tensors.resize(planner_.manifest().ports.size());
    for (const auto& [name, shape] : inputs) {
      const size_t port = planner_.manifest().input(name);
      const auto& allowed = planner_.manifest().ports[port].dtypes;
      request.tensors[port] = {allowed.size() == 1 ? allowed[0] : dtype, shape};
    }
    for (const plan::Dispatch& dispatch : planner_.plan(request).dispatches) {
      shaders_.insert(dispatch.shader->wgsl);
    }
  }

  size_t shaders() const { return shaders_.size(); }

 private:
  plan::Planner planner_;
  Values attributes_;
  Value varies_;
  std::set<std::string> shaders_;
};

/// For a layer of a network that takes images from 160x160 to 640x640, and has shrunk them so.
size_t pool_shaders(const std::string& op, std::string_view attributes, int64_t channels,
                    int64_t shrunk, DType dtype) {
  VaryingNode node(op, attributes, R"({"x": [true, false, true, true]})");
  for (int64_t height = 160; height <= 640; height += 40) {
    for (int64_t width = 160; width <= 640; width += 60) {
      node.meet({{"x", {1 + height / 40 % 2, channels, height / shrunk, width / shrunk}}}, dtype);
    }
  }
  return node.shaders();
}

TEST(VaryingSizes, APoolHasOneShader) {
  for (const char* op : {"ai.onnx.MaxPool", "ai.onnx.AveragePool", "ai.onnx.LpPool"}) {
    for (const auto& [attributes, shrunk] : std::vector<std::pair<std::string, int64_t>>{
             {R"({"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1, 1, 1, 1]})", 2},
             {R"({"kernel_shape": [2, 2], "strides": [2, 2], "ceil_mode": 1})", 4},
             {R"({"kernel_shape": [3, 3], "strides": [2, 2], "auto_pad": "SAME_UPPER"})", 4},
             {R"({"kernel_shape": [13, 13], "pads": [6, 6, 6, 6]})", 32},
             {R"({"kernel_shape": [5, 5]})", 32},
             {R"({"kernel_shape": [20, 20], "strides": [20, 20]})", 8}}) {
      EXPECT_EQ(pool_shaders(op, attributes, 64, shrunk, DType::Float16), 1U) << op << attributes;
    }
  }
}

TEST(VaryingSizes, AGlobalPoolHasOneShaderUntilItsPlanesAreHuge) {
  const std::string op = "ai.onnx.GlobalAveragePool";
  for (const DType dtype : {DType::Float32, DType::Float16}) {
    EXPECT_EQ(pool_shaders(op, "{}", 2048, 32, dtype), 1U);
    EXPECT_EQ(pool_shaders(op, "{}", 120, 8, dtype), 1U);
    EXPECT_EQ(pool_shaders(op, "{}", 16, 4, dtype), 1U);
    EXPECT_EQ(pool_shaders(op, "{}", 16, 1, dtype), 3U);
  }
}

TEST(VaryingSizes, RotaryHasOneShader) {
  VaryingNode node("ai.onnx.RotaryEmbedding", "{}", R"({"x": [true, true, true, false]})");
  for (int64_t tokens = 1; tokens < 5000; tokens += 1 + tokens / 3) {
    const int64_t batch = 1 + tokens % 3;
    node.meet({{"x", {batch, 1 + tokens % 8, tokens, 20}},
               {"cos", {tokens, 10}},
               {"sin", {tokens, 10}},
               {"positionIds", {batch, tokens}}},
              DType::Float16);
  }
  EXPECT_EQ(node.shaders(), 1U);
}

TEST(VaryingSizes, CausalConvolutionHasOneShader) {
  VaryingNode node("com.microsoft.VarlenCausalConvWithState", "{}", R"({"inputT": [true, false]})");
  for (int64_t tokens = 1; tokens < 5000; tokens += 1 + tokens / 3) {
    const int64_t sequences = std::min(tokens, 1 + tokens % 7);
    node.meet({{"inputT", {tokens, 2048}},
               {"weightT", {2048, 1, 4}},
               {"cumulativeSequenceLengthT", {sequences + 1}},
               {"initialStateT", {sequences, 2048, 3}}},
              DType::Float16);
  }
  EXPECT_EQ(node.shaders(), 1U);
}

}  // namespace
}  // namespace wgk::test
