// With tunables.VARIES, the products take few shaders however many sizes they meet.
#include <set>

#include "plan/support.h"

namespace wgk::test {
namespace {

/// Plans one node of a model at many sizes, for the saved H100.
class VaryingNode {
 public:
  VaryingNode(const std::string& op, DType dtype, std::string_view attributes,
              std::string_view varies)
      : planner_(package::Package::open(op), saved_h100()), dtype_(dtype) {
    request_.attributes = Json::parse(attributes, "attributes").values();
    request_.tunables = {{"VARIES", Json::parse(varies, "VARIES").value()}};
    request_.tensors.resize(planner_.manifest().ports.size());
  }

  void plan(const std::vector<Named<Shape>>& inputs) {
    for (const auto& [name, shape] : inputs) {
      const size_t port = planner_.manifest().input(name);
      request_.tensors[port] = {.dtype = dtype_,
                                .shape = shape,
                                .constant = planner_.manifest().ports[port].usually_constant};
    }
    for (const plan::Dispatch& dispatch : planner_.plan(request_).dispatches) {
      shaders_[dispatch.pass->id].insert(dispatch.shader->digest);
    }
  }

  size_t shaders(const std::string& pass) { return shaders_[pass].size(); }
  size_t passes() const { return shaders_.size(); }
  uint64_t renders() const { return planner_.renders(); }

 private:
  plan::Planner planner_;
  DType dtype_;
  plan::Request request_;
  std::map<std::string, std::set<std::string>> shaders_;
};

constexpr std::string_view kImageVaries = R"({"x": [false, false, true, true]})";

struct ConvLayer {
  int64_t shrunk_by;  ///< The layer's input against the network's.
  int64_t channels;
  Shape weights;
  std::string_view attributes;
};

/// Each kind in ResNet-50 and MobileNet, and each kind of padding.
std::vector<ConvLayer> conv_layers() {
  return {{1, 3, {64, 3, 7, 7}, R"({"strides": [2, 2], "pads": [3, 3, 3, 3]})"},
          {1, 3, {16, 3, 3, 3}, R"({"strides": [2, 2], "auto_pad": "SAME_UPPER"})"},
          {2, 96, {96, 1, 3, 3}, R"({"group": 96, "strides": [2, 2], "auto_pad": "SAME_LOWER"})"},
          {2, 16, {16, 1, 3, 3}, R"({"group": 16, "pads": [1, 1, 1, 1]})"},
          {4, 64, {256, 64, 1, 1}, "{}"},
          {4, 64, {64, 64, 3, 3}, R"({"pads": [1, 1, 1, 1]})"},
          {4, 256, {512, 256, 1, 1}, R"({"strides": [2, 2]})"},
          {8, 128, {2, 128, 3, 3}, "{}"},
          {32, 960, {960, 1, 5, 5}, R"({"group": 960, "pads": [2, 2, 2, 2]})"},
          {32, 512, {512, 512, 3, 3}, R"({"pads": [1, 1, 1, 1]})"},
          {32, 960, {160, 960, 1, 1}, "{}"}};
}

TEST(VaryingSizes, AConvolutionHasAShaderForEachFourfoldStepInPixels) {
  for (const DType dtype : {Float32, Float16}) {
    for (const ConvLayer& layer : conv_layers()) {
      VaryingNode node("com.microsoft.FusedConv", dtype, layer.attributes, kImageVaries);
      const auto side = [&](int64_t image) { return (image - 1) / layer.shrunk_by + 1; };
      for (int64_t height = 160; height <= 640; height += 15) {
        for (const int64_t width : {height, 800 - height}) {
          node.plan({{"x", {1, layer.channels, side(height), side(width)}}, {"w", layer.weights}});
        }
      }
      EXPECT_LE(node.renders(), node.passes() + 3) << Json::list(layer.weights).dump_line();
    }
  }
}

TEST(VaryingSizes, AnySizeTakesOneOfSevenShadersAndTheSamePackedWeights) {
  for (const DType dtype : {Float32, Float16}) {
    for (const ConvLayer& layer : conv_layers()) {
      VaryingNode node("com.microsoft.FusedConv", dtype, layer.attributes, kImageVaries);
      for (int64_t side = layer.weights[2]; side <= 2048 / layer.shrunk_by; side += side / 8 + 1) {
        node.plan({{"x", {1, layer.channels, side, side}},
                   {"w", layer.weights},
                   {"operand", {layer.weights[0], 1, 1}}});
      }
      SCOPED_TRACE(Json::list(layer.weights).dump_line());
      EXPECT_LE(node.shaders("multiply") + node.shaders("convolve"), 7U);
      EXPECT_LE(node.shaders("pack"), 1U);
    }
  }
}

TEST(VaryingSizes, AProductHasAShaderForEachClassOfRowsOrColumns) {
  for (const DType dtype : {Float32, Float16}) {
    VaryingNode rows("ai.onnx.Gemm", dtype, "{}", R"({"a": [true, false]})");
    VaryingNode columns("ai.onnx.Gemm", dtype, "{}", R"({"b": [false, true]})");
    for (int64_t count = 1; count < 9000; count += count / 16 + 1) {
      rows.plan({{"a", {count, 384}}, {"b", {384, 1536}}, {"bias", {1536}}});
      columns.plan({{"a", {64, 384}}, {"b", {384, count}}, {"bias", {count}}});
    }
    EXPECT_LE(rows.renders(), 10U);
    EXPECT_LE(columns.renders(), 10U);
  }
}

TEST(VaryingSizes, ExpandDepthwiseYieldsToTwoConvolutionsUnlessOnlyTheBatchVaries) {
  const auto plan = [](std::string_view varies) {
    VaryingNode("wgk.ExpandDepthwise", Float32, R"({"only_if_faster": 1})", varies)
        .plan({{"x", {1, 16, 56, 56}}, {"expandW", {96, 16, 1, 1}}, {"w", {96, 1, 3, 3}}});
  };
  EXPECT_NO_THROW(plan(R"({"x": [true, false, false, false]})"));
  EXPECT_FAILS(RequestError, "each size of the image would compile a shader", plan(kImageVaries));
}

}  // namespace
}  // namespace wgk::test
