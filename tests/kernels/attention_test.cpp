#include <gtest/gtest.h>

#include "kernels/random_cases.h"

namespace wgk::test {
namespace {

/// The sizes of one random call, which give the shapes of its tensors.
struct AttentionSizes {
  explicit AttentionSizes(Draw& draw)
      : batch(draw.between(1, 2)),
        heads(draw.among({1, 2, 4, 6})),
        queries(draw.among({1, 3, 17, 40, 131})),
        keys(draw.one_in(3) ? queries : draw.among({1, 7, 32, 64, 77, 200})),
        head_size(draw.among({1, 5, 8, 16, 20, 24, 40, 72})),
        value_size(draw.one_in(2) ? head_size : draw.among({3, 8, 36, 80})) {}

  Shape by_heads(int64_t count, int64_t tokens, int64_t size) const {
    return {batch, count, tokens, size};
  }
  Shape by_tokens(int64_t count, int64_t tokens, int64_t size) const {
    return {batch, tokens, count * size};
  }

  int64_t batch;
  int64_t heads;
  int64_t queries;
  int64_t keys;
  int64_t head_size;
  int64_t value_size;
};

Json random_integers(Draw& draw, DType dtype, const Shape& shape, int64_t most) {
  std::vector<int64_t> values(element_count(shape));
  for (int64_t& value : values) value = draw.between(0, most);
  return listed(dtype, shape, values);
}

/// Of floats or bools, with some axes of `shape` broadcast or left out.
Json random_attention_mask(Draw& draw, DType dtype, Shape shape) {
  for (size_t axis = 0; axis + 1 < shape.size(); ++axis) {
    if (draw.one_in(2)) shape[axis] = 1;
  }
  shape.erase(shape.begin(), shape.begin() + draw.between(0, std::ssize(shape) - 1));
  return draw.one_in(2) ? draw.tensor(dtype, shape, 3)
                        : random_integers(draw, DType::Bool, shape, 1);
}

/// Large queries make peaks rise from step to step.
Json random_queries(Draw& draw, DType dtype, const Shape& shape) {
  return draw.tensor(dtype, shape, draw.among({1, 1, 12}));
}

Json attention_case(Draw& draw, const Json& attributes, const Json& inputs, const Json& outputs) {
  const Json tunables =
      Json::object({{"TILING", draw.between(-1, 7)}, {"SPLITS", draw.among({0, 1, 2, 11})}});
  return Json::object(
      {{"attrs", attributes}, {"tunables", tunables}, {"inputs", inputs}, {"outputs", outputs}});
}

Json random_onnx_attention(Draw& draw, DType dtype) {
  const AttentionSizes n(draw);
  const int64_t key_heads = n.heads > 1 ? n.heads / draw.among<int64_t>({1, 2, n.heads}) : 1;
  const auto shape =
      std::bind_front(draw.one_in(2) ? &AttentionSizes::by_heads : &AttentionSizes::by_tokens, n);
  Json inputs =
      Json::object({{"q", random_queries(draw, dtype, shape(n.heads, n.queries, n.head_size))},
                    {"k", draw.tensor(dtype, shape(key_heads, n.keys, n.head_size))},
                    {"v", draw.tensor(dtype, shape(key_heads, n.keys, n.value_size))}});
  Json outputs = Json::object({{"y", output_of(dtype, shape(n.heads, n.queries, n.value_size))}});
  int64_t keys = n.keys;
  if (draw.one_in(3)) {
    const int64_t past = draw.among({0, 5, 70});
    keys += past;
    inputs.add("past_key", draw.tensor(dtype, n.by_heads(key_heads, past, n.head_size)));
    inputs.add("past_value",
               random_integers(draw, dtype, n.by_heads(key_heads, past, n.value_size), 5));
  } else if (draw.one_in(3)) {
    inputs.add("nonpad_kv_seqlen", random_integers(draw, DType::Int64, {n.batch}, keys));
  }
  if (draw.one_in(3)) {
    outputs.add("present_key", output_of(dtype, n.by_heads(key_heads, keys, n.head_size)));
    outputs.add("present_value", output_of(dtype, n.by_heads(key_heads, keys, n.value_size)));
  }
  if (draw.one_in(2)) {
    const int64_t masked = draw.one_in(4) ? draw.between(1, keys) : keys;
    inputs.add("attn_mask",
               random_attention_mask(draw, dtype, n.by_heads(n.heads, n.queries, masked)));
  }
  const Json attributes = Json::object({{"q_num_heads", n.heads},
                                        {"kv_num_heads", key_heads},
                                        {"is_causal", draw.between(0, 1)},
                                        {"left_window_size", draw.among({-1, -1, 0, 45})},
                                        {"right_window_size", draw.among({-1, -1, 9})},
                                        {"softcap", draw.among({0, 0, 0, 20})}});
  return attention_case(draw, attributes, inputs, outputs);
}

Json random_scaled_attention(Draw& draw, DType dtype) {
  const AttentionSizes n(draw);
  const int64_t key_heads = draw.one_in(4) ? 1 : n.heads;
  const int64_t missing_axes = draw.among({0, 0, 1, 2});
  const auto shape = [&](int64_t heads, int64_t rows, int64_t columns) {
    const Shape whole = n.by_heads(heads, rows, columns);
    return Shape(whole.begin() + missing_axes, whole.end());
  };
  Json inputs =
      Json::object({{"q", random_queries(draw, dtype, shape(n.heads, n.queries, n.head_size))},
                    {"kT", draw.tensor(dtype, shape(key_heads, n.head_size, n.keys))},
                    {"v", draw.tensor(dtype, shape(key_heads, n.keys, n.value_size))}});
  for (const char* name : {"mask0", "mask1"}) {
    if (draw.one_in(3)) continue;
    inputs.add(name, random_attention_mask(draw, dtype, shape(n.heads, n.queries, n.keys)));
  }
  const Json attributes = Json::object({{"scale", draw.among({0.25, -0.1})},
                                        {"fill", draw.among({-3e38, -10000.0, 0.5})},
                                        {"fill_where", draw.between(0, 1)},
                                        {"nan_to_zero", draw.between(0, 1)}});
  const Json y = output_of(dtype, shape(n.heads, n.queries, n.value_size));
  return attention_case(draw, attributes, inputs, Json::object({{"y", y}}));
}

Json random_multi_head_attention(Draw& draw, DType dtype) {
  const AttentionSizes n(draw);
  const auto key_shape = std::bind_front(
      draw.one_in(3) ? &AttentionSizes::by_heads : &AttentionSizes::by_tokens, n, n.heads, n.keys);
  Json inputs =
      Json::object({{"queryT", draw.tensor(dtype, n.by_tokens(n.heads, n.queries, n.head_size))},
                    {"keyT", draw.tensor(dtype, key_shape(n.head_size))},
                    {"valueT", draw.tensor(dtype, key_shape(n.value_size))}});
  if (draw.one_in(2)) {
    inputs.add("biasT", draw.tensor(dtype, {n.heads * (2 * n.head_size + n.value_size)}));
  }
  if (draw.one_in(2)) {
    const auto shape = draw.among<Shape>({{n.batch, n.keys}, {n.batch, n.queries, n.keys}});
    inputs.add("keyPaddingMaskT", random_integers(draw, DType::Int32, shape, 2));
  }
  if (draw.one_in(2)) {
    inputs.add("attentionBiasT", draw.tensor(dtype, {1, n.heads, n.queries, n.keys}));
  }
  const Json attributes =
      Json::object({{"num_heads", n.heads}, {"unidirectional", draw.between(0, 1)}});
  const Json output = output_of(dtype, n.by_tokens(n.heads, n.queries, n.value_size));
  return attention_case(draw, attributes, inputs, Json::object({{"outputT", output}}));
}

// A special value in v may reach a query that gives it no weight, or not.
const RandomOp kAttentionOps[] = {
    {.id = "ai.onnx.Attention", .count = 12, .make = random_onnx_attention, .ordinary_input = "v"},
};
INSTANTIATE_TEST_SUITE_P(Attention, RandomOps, testing::ValuesIn(kAttentionOps), random_op_name);

// These share the shader above, and each case costs a compile.
TEST(Attention, TheSpelledOutFormMatchesTheReference) {
  check_random_cases("wgk.ScaledAttention", 4, random_scaled_attention);
}

TEST(Attention, MultiHeadAttentionMatchesTheReference) {
  check_random_cases("com.microsoft.MultiHeadAttention", 3, random_multi_head_attention);
}

}  // namespace
}  // namespace wgk::test
