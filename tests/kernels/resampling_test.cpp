#include <gtest/gtest.h>

#include "kernels/random_cases.h"

namespace wgk::test {
namespace {

Json random_resize(Draw& draw, DType dtype) {
  Shape input{draw.between(1, 3)};
  Shape output = input;
  for (int64_t axes = draw.among({1, 2, 2, 3}); axes > 0; --axes) {
    input.push_back(draw.between(1, 12));
    output.push_back(draw.among<int64_t>({draw.between(1, 12), 2 * input.back(), 16}));
  }
  if (draw.one_in(3)) output.push_back(input.emplace_back(draw.among({2, 3, 8})));
  Json attributes = Json::object(
      {{"sizes", Json::list(output)},
       {"mode", draw.among({"nearest", "linear", "cubic"})},
       {"nearest_mode", draw.among({"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})},
       {"coordinate_transformation_mode",
        draw.among({"half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"})},
       {"exclude_outside", draw.between(0, 1)},
       {"antialias", draw.among({0, 0, 1})}});
  return Json::object({{"attrs", attributes},
                       {"tunables", Json::object({{"ROWS", draw.among({0, 3, 16})}})},
                       {"inputs", Json::object({{"x", draw.tensor(dtype, input)}})},
                       {"outputs", Json::object({{"y", output_of(dtype, output)}})}});
}

Json random_grid_sample(Draw& draw, DType dtype) {
  Shape x{draw.between(1, 2), draw.between(1, 9)};
  Shape y = x;
  Shape grid{x[0]};
  for (int64_t axes = draw.among({1, 2, 2, 3}); axes > 0; --axes) {
    x.push_back(draw.between(1, 7));
    y.push_back(grid.emplace_back(draw.between(1, 6)));
  }
  grid.push_back(std::ssize(x) - 2);
  return Json::object(
      {{"attrs", Json::object({{"mode", draw.among({"nearest", "linear", "cubic"})},
                               {"padding_mode", draw.among({"zeros", "border", "reflection"})},
                               {"align_corners", draw.between(0, 1)}})},
       {"inputs", Json::object({{"x", draw.tensor(dtype, x)}, {"grid", draw.tensor(dtype, grid)}})},
       {"outputs", Json::object({{"y", output_of(dtype, y)}})}});
}

Json random_conv_transpose(Draw& draw, DType dtype) {
  const int64_t groups = draw.among({1, 1, 2, 3});
  const int64_t rows = draw.among({1, 3, 6, 20});
  Shape x{draw.between(1, 2), groups * draw.among({1, 3, 8, 12})};
  Shape w{x[1], rows};
  Shape y{x[0], groups * rows};
  Shape strides;
  Shape dilations;
  Shape extra;
  Shape pads;
  Shape end_pads;
  const bool pointwise = draw.one_in(4);
  for (int64_t axes = draw.among({1, 2, 2, 3}); axes > 0; --axes) {
    x.push_back(draw.between(1, 6));
    strides.push_back(draw.between(1, 3));
    w.push_back(pointwise ? strides.back() : draw.between(1, 4));
    dilations.push_back(pointwise ? 1 : draw.among({1, 1, 1, 2}));
    extra.push_back(pointwise ? 0 : draw.between(0, strides.back() - 1));
    const int64_t span = (w.back() - 1) * dilations.back() + 1;
    pads.push_back(pointwise ? 0 : draw.between(0, span / 2));
    end_pads.push_back(pointwise ? 0 : draw.between(0, (span - 1) / 2));
    y.push_back((x.back() - 1) * strides.back() + span + extra.back() - pads.back() -
                end_pads.back());
  }
  pads.insert(pads.end(), end_pads.begin(), end_pads.end());
  Json attributes = Json::object({{"group", groups},
                                  {"strides", Json::list(strides)},
                                  {"dilations", Json::list(dilations)},
                                  {"output_padding", Json::list(extra)},
                                  {"pads", Json::list(pads)}});
  Json inputs = Json::object({{"x", draw.tensor(dtype, x)}, {"w", draw.tensor(dtype, w)}});
  if (draw.one_in(2)) inputs.add("bias", draw.tensor(dtype, {y[1]}));
  if (draw.one_in(3)) {
    Shape operand = y;
    for (int64_t& size : operand) size = draw.one_in(3) ? 1 : size;
    inputs.add("operand", draw.tensor(dtype, operand));
    attributes.add("chain", Json::parse(R"([["Add", "x0", "x1"]])", "chain"));
  }
  return Json::object({{"attrs", attributes},
                       {"inputs", inputs},
                       {"outputs", Json::object({{"y", output_of(dtype, y)}})}});
}

const RandomOp kResamplingOps[] = {
    {"ai.onnx.Resize", 24, random_resize},
    {"ai.onnx.GridSample", 12, random_grid_sample},
    {"ai.onnx.ConvTranspose", 12, random_conv_transpose, false, "w"},
};
INSTANTIATE_TEST_SUITE_P(Resampling, RandomOps, testing::ValuesIn(kResamplingOps), random_op_name);

}  // namespace
}  // namespace wgk::test
