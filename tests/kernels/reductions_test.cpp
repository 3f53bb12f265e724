#include <gtest/gtest.h>

#include "kernels/random_cases.h"

namespace wgk::test {
namespace {

/// Sizes that often fill whole packs, with one axis longer than the others.
Shape lined_shape(Draw& draw, int64_t least_rank = 1, int64_t most_rank = 4) {
  Shape shape(draw.between(least_rank, most_rank));
  for (int64_t& size : shape) size = draw.among({1, 2, 3, 4, 5, 8});
  shape[draw.between(0, std::ssize(shape) - 1)] = draw.among({3, 12, 33, 40, 64});
  return shape;
}

int64_t any_axis(Draw& draw, const Shape& shape) {
  return draw.between(-std::ssize(shape), std::ssize(shape) - 1);
}

/// With tunables that make small tensors take each path: held, in rounds, and in shares.
Json lined_case(Draw& draw, Json attributes, Json inputs, Json outputs) {
  const Json tunables = Json::object({{"HELD_VALUES", draw.among({1, 4, 32})},
                                      {"TEAM_SIZE", draw.among({0, 0, 1, 2, 4, 32, 128})},
                                      {"BUSY_INVOCATIONS", draw.among({1, 65536})},
                                      {"SPLIT_WORKGROUPS", draw.among({3, 1024})},
                                      {"WORKGROUP_SIZE", draw.among({24, 64})}});
  return Json::object({{"attrs", std::move(attributes)},
                       {"tunables", tunables},
                       {"inputs", std::move(inputs)},
                       {"outputs", std::move(outputs)}});
}

Json x_to_y(Draw& draw, Json attributes, Json x, Json y) {
  return lined_case(draw, std::move(attributes), Json::object({{"x", std::move(x)}}),
                    Json::object({{"y", std::move(y)}}));
}

/// Half of the time, integers of one of these dtypes. They are few, so that many are equal.
Json floats_or(Draw& draw, DType& dtype, const Shape& shape, std::initializer_list<DType> others) {
  if (others.size() == 0 || draw.one_in(2)) return draw.tensor(dtype, shape);
  dtype = draw.among(others);
  std::vector<int64_t> values(element_count(shape));
  const bool has_sign = dtype != DType::Bool && dtype != DType::Uint32;
  for (int64_t& value : values) value = has_sign ? draw.between(-9, 9) : draw.between(0, 1);
  return listed(dtype, shape, values);
}

Json random_softmax(Draw& draw, DType dtype) {
  const Shape shape = lined_shape(draw);
  Json attributes = Json::object({{"axis", any_axis(draw, shape)}});
  if (draw.one_in(4)) attributes.add("last_axis", -1);
  return x_to_y(draw, attributes, draw.tensor(dtype, shape, 5), output_of(dtype, shape));
}

Json random_layer_norm(Draw& draw, DType dtype) {
  const Shape shape = lined_shape(draw);
  const int64_t first = draw.between(0, std::ssize(shape) - 1);
  const int64_t last = draw.between(first, std::ssize(shape) - 1);
  Shape weights = shape;
  Shape statistics = shape;
  const bool broadcasts = draw.one_in(4);
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const bool in_line = axis >= first && axis <= last;
    if (in_line) statistics[axis] = 1;
    if (broadcasts ? draw.one_in(2) : !in_line) weights[axis] = 1;
  }
  Json item =
      x_to_y(draw,
             Json::object(
                 {{"axis", first}, {"last_axis", last}, {"subtract_mean", draw.among({0, 1, 1})}}),
             draw.tensor(dtype, shape), output_of(dtype, shape));
  for (const char* name : {"scale", "b"}) {
    if (!draw.one_in(4)) item.find("inputs")->add(name, draw.tensor(dtype, weights));
  }
  if (draw.one_in(3)) item.find("outputs")->add("invStdDev", output_of(DType::Float32, statistics));
  return item;
}

Json random_skip_norm(Draw& draw, DType dtype) {
  const Shape shape = lined_shape(draw, 2, 3);
  const Shape skip(shape.begin() + draw.between(0, 1), shape.end());
  Json inputs = Json::object({{"inputT", draw.tensor(dtype, shape)},
                              {"skipT", draw.tensor(dtype, skip)},
                              {"gammaT", draw.tensor(dtype, {shape.back()})}});
  for (const char* name : {"betaT", "biasT"}) {
    if (draw.one_in(2)) inputs.add(name, draw.tensor(dtype, {shape.back()}));
  }
  Json outputs = Json::object({{"outputT", output_of(dtype, shape)}});
  if (draw.one_in(2)) outputs.add("residualT", output_of(dtype, shape));
  return lined_case(draw, Json::object({{"epsilon", 0.01}}), inputs, outputs);
}

Json random_group_norm(Draw& draw, DType dtype) {
  Shape shape = lined_shape(draw, 2, 3);
  const int64_t groups = draw.between(1, 3);
  shape[1] *= groups;
  Json item = x_to_y(draw, Json::object({{"num_groups", groups}}), draw.tensor(dtype, shape),
                     output_of(dtype, shape));
  const Shape weights{draw.one_in(4) ? groups : shape[1]};
  for (const char* name : {"scale", "bias"}) {
    item.find("inputs")->add(name, draw.tensor(dtype, weights));
  }
  return item;
}

Json random_batch_norm(Draw& draw, DType dtype) {
  const Shape shape = lined_shape(draw, 2);
  Json inputs = Json::object({{"x", draw.tensor(dtype, shape)}});
  for (const char* name : {"scale", "b", "inputMean"}) {
    inputs.add(name, draw.tensor(dtype, {shape[1]}));
  }
  inputs.add("inputVar", draw.tensor(dtype, {shape[1]}, 0.1)).add("offset", 1);
  return Json::object({{"tunables", Json::object({{"PACKS_EACH", draw.among({0, 1, 4})}})},
                       {"inputs", inputs},
                       {"outputs", Json::object({{"y", output_of(dtype, shape)}})}});
}

template <DType... Integers>
Json random_reduction(Draw& draw, DType dtype) {
  const Shape shape = lined_shape(draw, 1, 5);
  const int64_t keepdims = draw.between(0, 1);
  Shape axes;
  Shape result;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const bool reduced = draw.one_in(2);
    if (reduced) axes.push_back(draw.one_in(2) ? axis : axis - std::ssize(shape));
    if (!reduced || keepdims == 1) result.push_back(reduced ? 1 : shape[axis]);
  }
  const Json x = floats_or(draw, dtype, shape, {Integers...});
  return x_to_y(
      draw,
      Json::object(
          {{"axes", Json::list(axes)}, {"keepdims", keepdims}, {"noop_with_empty_axes", 1}}),
      x, output_of(dtype, result));
}

Json random_arg(Draw& draw, DType dtype) {
  Shape shape = lined_shape(draw);
  const Json x = floats_or(draw, dtype, shape, {DType::Int8, DType::Int64});
  const int64_t axis = draw.between(0, std::ssize(shape) - 1);
  shape[axis] = 1;
  return x_to_y(draw, Json::object({{"axis", axis}, {"select_last_index", draw.between(0, 1)}}), x,
                output_of(DType::Int64, shape));
}

Json random_cumsum(Draw& draw, DType dtype) {
  const Shape shape = lined_shape(draw);
  const Json x = floats_or(draw, dtype, shape, {DType::Int32, DType::Int64});
  Json item = x_to_y(
      draw, Json::object({{"exclusive", draw.between(0, 1)}, {"reverse", draw.between(0, 1)}}), x,
      output_of(dtype, shape));
  item.add("args", Json::object({{"axis", any_axis(draw, shape)}}));
  return item;
}

// One op for each template and each kind of statistic. The others differ by a line.
const RandomOp kLineOps[] = {
    {"ai.onnx.Softmax", 12, random_softmax},
    {"ai.onnx.LayerNormalization", 16, random_layer_norm},
    {"com.microsoft.SkipLayerNormalization", 8, random_skip_norm},
    {"ai.onnx.GroupNormalization", 8, random_group_norm},
    // A tiny scale may become 0, and then makes a NaN of an infinity.
    {"ai.onnx.BatchNormalization", 8, random_batch_norm, /*takes_extremes=*/false, "scale"},
    {"ai.onnx.ReduceMean", 16, random_reduction<DType::Int32, DType::Int64>,
     /*takes_extremes=*/true},
    {"ai.onnx.ReduceMin", 12, random_reduction<DType::Bool, DType::Int64>, /*takes_extremes=*/true},
    {"ai.onnx.ArgMax", 12, random_arg, /*takes_extremes=*/true},
    {"ai.onnx.CumSum", 16, random_cumsum},
};
INSTANTIATE_TEST_SUITE_P(Lines, RandomOps, testing::ValuesIn(kLineOps), random_op_name);

}  // namespace
}  // namespace wgk::test
