#include <gtest/gtest.h>

#include "kernels/random_cases.h"

namespace wgk::test {
namespace {

Shape random_sizes(Draw& draw, int64_t axes) {
  Shape shape(axes);
  for (int64_t& size : shape) size = draw.among({1, 2, 3, 4, 5, 8});
  return shape;
}

Shape joined_sizes(std::initializer_list<std::span<const int64_t>> parts) {
  Shape shape;
  for (const auto part : parts) shape.insert(shape.end(), part.begin(), part.end());
  return shape;
}

/// A gather of `data` that gives the shape `walked`. The indices take turns among the `bounds`.
Json gather_case(Draw& draw, DType dtype, const Shape& data, const Shape& indices,
                 const Shape& bounds, const Shape& walked, const Json& attributes) {
  std::vector<int64_t> values(element_count(indices));
  for (size_t i = 0; i < values.size(); ++i) {
    const int64_t bound = bounds[i % bounds.size()];
    values[i] = draw.between(-bound, bound - 1);
  }
  const DType index_type = draw.among({DType::Int32, DType::Int64});
  return Json::object({{"attrs", attributes},
                       {"inputs", Json::object({{"data", draw.tensor(dtype, data)},
                                                {"indices", listed(index_type, indices, values)}})},
                       {"outputs", Json::object({{"output", output_of(dtype, walked)}})}});
}

Json random_gather(Draw& draw, DType dtype) {
  const Shape before = random_sizes(draw, draw.between(0, 2));
  const Shape bounds{draw.between(1, 9)};
  const Shape after = random_sizes(draw, draw.between(0, 2));
  const Shape indices = random_sizes(draw, draw.between(0, 2));
  const int64_t axis = draw.among({std::ssize(before), -1 - std::ssize(after)});
  return gather_case(draw, dtype, joined_sizes({before, bounds, after}), indices, bounds,
                     joined_sizes({before, indices, after}), Json::object({{"axis", axis}}));
}

Json random_gather_elements(Draw& draw, DType dtype) {
  const Shape data = random_sizes(draw, draw.between(1, 5));
  const int64_t axis = draw.between(0, std::ssize(data) - 1);
  Shape indices = data;
  for (int64_t& size : indices) size = draw.between(1, size);
  indices[axis] = draw.between(1, 20);
  return gather_case(draw, dtype, data, indices, {data[axis]}, indices,
                     Json::object({{"axis", axis}}));
}

Json random_tuples(Draw& draw, DType dtype, int64_t batch_axes) {
  const Shape batch = random_sizes(draw, batch_axes);
  const Shape bounds = random_sizes(draw, draw.between(1, 3));
  const Shape slice = random_sizes(draw, draw.between(0, 2));
  const Shape tuples = random_sizes(draw, draw.between(0, 2));
  return gather_case(draw, dtype, joined_sizes({batch, bounds, slice}),
                     joined_sizes({batch, tuples, Shape{std::ssize(bounds)}}), bounds,
                     joined_sizes({batch, tuples, slice}),
                     batch.empty() ? Json::object() : Json::object({{"batch_dims", batch_axes}}));
}

Json random_gather_nd(Draw& draw, DType dtype) {
  return random_tuples(draw, dtype, draw.between(0, 2));
}

/// The inverse of a gather. Its indices repeat, so it needs a reduction.
Json scatter_case(Draw& draw, DType dtype, Json item) {
  Json& inputs = *item.find("inputs");
  inputs.add("updates", draw.tensor(dtype, item.at("outputs").at("output").at("shape").integers()));
  item.find("outputs")->set("output", output_of(dtype, inputs.at("data").at("shape").integers()));
  item.find("attrs")->add("reduction", draw.among({"add", "max", "min"}));
  return item;
}

Json random_scatter_elements(Draw& draw, DType dtype) {
  return scatter_case(draw, dtype, random_gather_elements(draw, dtype));
}

Json random_scatter_nd(Draw& draw, DType dtype) {
  return scatter_case(draw, dtype, random_tuples(draw, dtype, 0));
}

Json random_top_k(Draw& draw, DType dtype) {
  const int64_t length = draw.between(1, draw.among({8, 100, 3000}));
  const int64_t k = draw.between(1, draw.among({std::min<int64_t>(length, 5), length}));
  const Shape x{draw.between(1, 3), length, draw.between(1, 2)};
  const Shape y{x[0], k, x[2]};
  return Json::object({{"args", Json::object({{"k", k}})},
                       {"attrs", Json::object({{"axis", 1}, {"largest", draw.between(0, 1)}})},
                       {"inputs", Json::object({{"x", draw.tensor(dtype, x)}})},
                       {"outputs", Json::object({{"values", output_of(dtype, y)},
                                                 {"indices", output_of(DType::Int64, y)}})}});
}

const RandomOp kIndexingOps[] = {
    {"ai.onnx.Gather", 20, random_gather, true},
    {"ai.onnx.GatherElements", 12, random_gather_elements, true},
    {"ai.onnx.GatherND", 20, random_gather_nd, true},
    {"ai.onnx.ScatterElements", 12, random_scatter_elements},
    {"ai.onnx.ScatterND", 12, random_scatter_nd},
    {"ai.onnx.TopK", 20, random_top_k, true},
};
INSTANTIATE_TEST_SUITE_P(Indexing, RandomOps, testing::ValuesIn(kIndexingOps), random_op_name);

}  // namespace
}  // namespace wgk::test
