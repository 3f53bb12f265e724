#include <gtest/gtest.h>

#include <cmath>

#include "cases/references/window.h"
#include "kernels/random_cases.h"

namespace wgk::test {
namespace {

/// Spatial sizes and window attributes that fit together.
struct Geometry {
  Geometry(Draw& draw, int64_t widest_kernel, int64_t axes = 0, int64_t room = 36) {
    if (axes == 0) axes = draw.between(1, 3);
    const bool pointwise = draw.one_in(5);
    const std::string mode = draw.among({"NOTSET", "NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
    Shape strides;
    Shape dilations;
    Shape pads(2 * axes);
    for (int64_t axis = 0; axis < axes; ++axis) {
      kernel.push_back(pointwise ? 1 : draw.between(1, axes == 3 ? 3 : widest_kernel));
      strides.push_back(pointwise ? 1 : draw.among({1, 1, 2, 3}));
      dilations.push_back(draw.among({1, 1, 2, 3}));
      const int64_t span = (kernel.back() - 1) * dilations.back() + 1;
      if (mode == "NOTSET" && !pointwise) {
        pads[axis] = draw.between(0, span);
        pads[axes + axis] = draw.between(0, span);
      }
      const int64_t least = mode.starts_with("SAME") ? 1 : span - pads[axis] - pads[axes + axis];
      const int64_t size = std::max<int64_t>(least, 1) + draw.between(0, room / (axes * axes));
      input.push_back(draw.one_in(2) ? (size + 7) / 8 * 8 : size);  // Whole packs, often.
    }
    attributes = Json::object({{"auto_pad", mode},
                               {"kernel_shape", Json::list(kernel)},
                               {"strides", Json::list(strides)},
                               {"dilations", Json::list(dilations)}});
    if (mode == "NOTSET") attributes.add("pads", Json::list(pads));
  }

  /// Until windows are larger than the padded input, by less than a stride, where they can be.
  void shrink_input(Draw& draw) {
    const cases::Window window(input_shape(1, 1), kernel, attributes);
    for (size_t i = 0; i < input.size(); ++i) {
      const size_t axis = 3 - input.size() + i;
      const int64_t span = (kernel[i] - 1) * window.dilations[axis] + 1;
      const int64_t fitting = span - window.pad_begin[axis] - window.pad_end[axis];
      input[i] = std::max<int64_t>(fitting - draw.between(0, window.strides[axis] - 1), 1);
    }
  }

  void make_one_pixel() {
    kernel = input = Shape(input.size(), 1);
    attributes = Json::object({});
  }

  Shape input_shape(int64_t batch, int64_t channels) const {
    return joined({batch, channels}, input);
  }

  Shape output_shape(int64_t batch, int64_t channels) const {
    const auto output = cases::Window(input_shape(1, 1), kernel, attributes).output;
    return joined({batch, channels}, Shape(output.end() - std::ssize(input), output.end()));
  }

  static Shape joined(Shape first, const Shape& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }

  Shape input;
  Shape kernel;
  Json attributes;
};

/// Small cases would never choose the larger tiles and strips by themselves. -1 is the default.
Json random_tunables(Draw& draw) {
  const auto tile = [&] { return draw.one_in(4) ? -1 : draw.between(0, 15); };
  return Json::object({{"MATRIX_TILE", tile()},
                       {"FMA_TILE", tile()},
                       {"BLOCKED", draw.between(-1, 1)},
                       {"STRIP_WIDTH", draw.among({0, 2, 4, 8})},
                       {"STRIP_HEIGHT", draw.among({0, 2, 4, 8})},
                       {"STRIP_FILTERS", draw.among({0, 2, 4, 8})}});
}

/// Ones on some axes, and perhaps fewer axes.
Shape broadcasting_to(Draw& draw, Shape shape) {
  for (int64_t& size : shape) size = draw.one_in(3) ? 1 : size;
  if (draw.one_in(3)) shape.erase(shape.begin(), shape.begin() + draw.between(1, 2));
  return shape;
}

/// To each case that has an operand, and to some others.
void add_chain(Draw& draw, const Json& inputs, Json& attributes) {
  const bool has_operand = inputs.find("operand") != nullptr;
  if (!has_operand && !draw.one_in(3)) return;
  using Step = std::vector<std::string>;
  attributes.add("chain",
                 Json::list(std::vector{Json::list(Step{"Mul", "x0", "c0"}),
                                        Json::list(Step{"Add", "t0", has_operand ? "x1" : "x0"}),
                                        Json::list(Step{"Relu", "t1"})}));
  attributes.add("numbers", Json::list(std::vector{0.25}));
}

Json random_conv(Draw& draw, DType dtype) {
  Geometry geometry(draw, 5);
  const int64_t batch = draw.between(1, 3);
  const bool one_pixel = draw.one_in(5);
  if (one_pixel) geometry.make_one_pixel();
  const int64_t groups = draw.among({1, 1, 2, 3});
  const int64_t depth = draw.among({1, 2, 3, 4, 8, 12, 17, 32}) * (one_pixel ? 7 : 1);
  const int64_t filters = groups * draw.among({1, 2, 3, 6, 8, 17, 36});
  const Shape output = geometry.output_shape(batch, filters);
  Json inputs = Json::object(
      {{"x", draw.tensor(dtype, geometry.input_shape(batch, groups * depth))},
       {"w", draw.tensor(dtype, Geometry::joined({filters, depth}, geometry.kernel), 0.3)}});
  if (draw.one_in(2)) inputs.add("bias", draw.tensor(dtype, {filters}));
  if (draw.one_in(2)) inputs.add("zResidual", draw.tensor(dtype, output));
  geometry.attributes.add("group", groups);
  if (draw.one_in(2)) geometry.attributes.add("activation", draw.among({"Relu", "Tanh", "Gelu"}));
  if (draw.one_in(3)) inputs.add("operand", draw.tensor(dtype, broadcasting_to(draw, output)));
  add_chain(draw, inputs, geometry.attributes);
  return Json::object({{"attrs", geometry.attributes},
                       {"tunables", random_tunables(draw)},
                       {"inputs", inputs},
                       {"outputs", Json::object({{"y", output_of(dtype, output)}})}});
}

Json random_expand_depthwise(Draw& draw, DType dtype) {
  Geometry geometry(draw, 3, /*axes=*/2, /*room=*/96);
  const int64_t batch = draw.between(1, 3);
  const int64_t channels = draw.among({4, 8, 12, 40});
  const int64_t filters = draw.among({1, 6, 17, 48});
  Json inputs =
      Json::object({{"x", draw.tensor(dtype, geometry.input_shape(batch, channels))},
                    {"expandW", draw.tensor(dtype, {filters, channels, 1, 1}, 0.3)},
                    {"w", draw.tensor(dtype, Geometry::joined({filters, 1}, geometry.kernel))}});
  if (draw.one_in(2)) inputs.add("expandBias", draw.tensor(dtype, {filters}));
  if (draw.one_in(2)) inputs.add("bias", draw.tensor(dtype, {filters}));
  Json attributes = Json::object({{"activation", draw.among({"Relu", "Sigmoid", "HardSwish"})}});
  for (const Json& attribute : geometry.attributes.members()) {
    if (attribute.key() != "kernel_shape") attributes.add(attribute.key(), attribute);
  }
  add_chain(draw, inputs, attributes);
  return Json::object(
      {{"attrs", attributes},
       {"tunables", Json::object({{"PIXELS", draw.among({0, 1, 2, 4})},
                                  {"BLOCK", draw.among({0, 3})},
                                  {"SHARES", draw.among({0, 1, 2})}})},
       {"inputs", inputs},
       {"outputs",
        Json::object({{"y", output_of(dtype, geometry.output_shape(batch, filters))}})}});
}

Json random_pool(Draw& draw, DType dtype, const Json& extra_attributes, double scale = 1) {
  Geometry geometry(draw, draw.among({3, 12}));
  if (draw.one_in(4)) geometry.shrink_input(draw);
  geometry.attributes.add("ceil_mode", draw.between(0, 1));
  for (const Json& extra : extra_attributes.members()) geometry.attributes.add(extra.key(), extra);
  const int64_t batch = draw.between(1, 2);
  const int64_t channels = draw.between(1, 5);
  Json tunables = random_tunables(draw);
  if (draw.one_in(3)) tunables.add("SPLIT_ABOVE", 0);
  if (draw.one_in(3)) tunables.add("WORKGROUP_SIZE", draw.among({96, 127}));
  return Json::object(
      {{"attrs", geometry.attributes},
       {"tunables", tunables},
       {"inputs",
        Json::object({{"x", draw.tensor(dtype, geometry.input_shape(batch, channels), scale)}})},
       {"outputs",
        Json::object({{"y", output_of(dtype, geometry.output_shape(batch, channels))}})}});
}

Json random_gemm(Draw& draw, DType dtype) {
  const int64_t rows = draw.among({1, 5, 16, 37});
  const int64_t columns = draw.among({1, 6, 12, 40, 67});
  const int64_t depth = draw.among({1, 7, 24, 130, 256});
  const bool turn_a = draw.one_in(3);
  const bool turn_b = draw.one_in(2);
  Json inputs = Json::object(
      {{"a", draw.tensor(dtype, turn_a ? Shape{depth, rows} : Shape{rows, depth})},
       {"b", draw.tensor(dtype, turn_b ? Shape{columns, depth} : Shape{depth, columns})}});
  if (!draw.one_in(4)) {
    inputs.add("bias",
               draw.tensor(dtype, draw.among<Shape>({{}, {columns}, {rows, 1}, {rows, columns}})));
  }
  if (draw.one_in(3)) {
    inputs.add("operand", draw.tensor(dtype, broadcasting_to(draw, {rows, columns})));
  }
  Json attributes =
      Json::object({{"transA", turn_a}, {"transB", turn_b}, {"alpha", 0.5}, {"beta", -2}});
  add_chain(draw, inputs, attributes);
  return Json::object({{"attrs", attributes},
                       {"tunables", random_tunables(draw)},
                       {"inputs", inputs},
                       {"outputs", Json::object({{"y", output_of(dtype, {rows, columns})}})}});
}

Json random_lp_pool(Draw& draw, DType dtype) {
  // Powers of these overflow or vanish in f32.
  const double scale =
      dtype == DType::Float32 ? draw.among({1.0, 1e-28, 1e28}) : draw.among({1.0, 0.01, 30.0});
  return random_pool(draw, dtype,
                     Json::object({{"p", draw.among({1.0, 2.0, 2.0, 3.0, 7.0, 30.0})}}), scale);
}

Json random_max_pool(Draw& draw, DType dtype) { return random_pool(draw, dtype, Json::object()); }

Json random_average_pool(Draw& draw, DType dtype) {
  return random_pool(draw, dtype, Json::object({{"count_include_pad", draw.between(0, 1)}}));
}

Json random_global_pool(Draw& draw, DType dtype) {
  Shape input{draw.between(1, 3), draw.between(1, 7)};
  Shape output = input;
  const int64_t keepdims = draw.between(0, 1);
  for (int64_t axes = draw.between(1, 4), axis = 0; axis < axes; ++axis) {
    input.push_back(axis == 0 ? draw.among({1, 7, 16, 50, 128}) : draw.between(1, 4));
    if (keepdims == 1) output.push_back(1);
  }
  return Json::object({{"attrs", Json::object({{"keepdims", keepdims}})},
                       {"tunables", Json::object({{"SPLIT_ABOVE", draw.among({0, 28})},
                                                  {"BUSY_INVOCATIONS", draw.among({256, 65536})},
                                                  {"WORKGROUP_SIZE", draw.among({96, 256})}})},
                       {"inputs", Json::object({{"x", draw.tensor(dtype, input)}})},
                       {"outputs", Json::object({{"y", output_of(dtype, output)}})}});
}

const RandomOp kWindowOps[] = {
    {"com.microsoft.FusedConv", 40, random_conv},
    // With the image's size baked in, a compiler drops the products of taps that only meet padding.
    {"wgk.ExpandDepthwise", 24, random_expand_depthwise, /*takes_extremes=*/false, "w"},
    {"ai.onnx.Gemm", 20, random_gemm},
    {"ai.onnx.LpPool", 40, random_lp_pool},
    {"ai.onnx.MaxPool", 16, random_max_pool, /*takes_extremes=*/true},
    {"ai.onnx.AveragePool", 16, random_average_pool, /*takes_extremes=*/true},
    {"ai.onnx.GlobalAveragePool", 16, random_global_pool, /*takes_extremes=*/true},
};
INSTANTIATE_TEST_SUITE_P(Windows, RandomOps, testing::ValuesIn(kWindowOps), random_op_name);

}  // namespace
}  // namespace wgk::test
