#include <gtest/gtest.h>

#include "cases/references/elementwise.h"
#include "kernels/random_cases.h"

namespace wgk::test {
namespace {

/// Ones on some axes, and perhaps without the first.
Shape shrunk_for_matmul(Draw& draw, Shape shape) {
  for (int64_t& size : shape) size = draw.one_in(3) ? 1 : size;
  if (!shape.empty() && draw.one_in(3)) shape.erase(shape.begin());
  return shape;
}

Json random_matmul(Draw& draw, DType dtype) {
  const bool linear_layer = draw.one_in(2);
  const int64_t depth =
      linear_layer ? draw.among({8, 48, 96, 288}) : draw.among({1, 7, 24, 66, 128});
  Shape batch(draw.between(0, 3));
  for (int64_t& size : batch) size = draw.between(1, 3);

  Shape a = shrunk_for_matmul(draw, batch);
  Shape b = linear_layer ? Shape{} : shrunk_for_matmul(draw, batch);
  Shape y = cases::broadcast_shape(a, b);
  if (!a.empty() || !draw.one_in(3)) y.push_back(a.emplace_back(draw.among({1, 3, 16, 37})));
  a.push_back(depth);
  b.push_back(depth);
  if (b.size() > 1 || !draw.one_in(6)) y.push_back(b.emplace_back(draw.among({1, 6, 12, 40, 67})));

  Json inputs = Json::object({{"a", draw.tensor(dtype, a)}, {"b", draw.tensor(dtype, b)}});
  if (draw.one_in(2)) inputs.add("bias", draw.tensor(dtype, shrunk_for_matmul(draw, y)));
  Json attributes = Json::object();
  if (draw.one_in(3)) {
    inputs.add("operand", draw.tensor(dtype, shrunk_for_matmul(draw, y)));
    inputs.add("operand2", draw.tensor(dtype, shrunk_for_matmul(draw, y)));
    attributes.add("chain", Json::parse(R"([["Mul", "x0", "x1"], ["Add", "t0", "x2"]])", "chain"));
  }

  // Small cases would never choose the larger tiles by themselves.
  Json tunables = Json::object();
  for (const char* name : {"MATRIX_TILE", "FMA_TILE"}) {
    tunables.add(name, draw.one_in(4) ? -1 : draw.between(0, 15));
  }
  tunables.add("SLICES", draw.among({0, 2, 4}));
  if (!linear_layer && draw.one_in(2)) {
    const auto all_axes = [](const Shape& shape) {
      return Json::list(std::vector(shape.size(), Json(true)));
    };
    tunables.add("VARIES", Json::object({{"a", all_axes(a)}, {"b", all_axes(b)}}));
  }
  return Json::object({{"attrs", attributes},
                       {"tunables", tunables},
                       {"inputs", inputs},
                       {"outputs", Json::object({{"y", output_of(dtype, y)}})}});
}

INSTANTIATE_TEST_SUITE_P(Products, RandomOps,
                         testing::Values(RandomOp{"ai.onnx.MatMul", 12, random_matmul}),
                         random_op_name);

}  // namespace
}  // namespace wgk::test
