#include <gtest/gtest.h>

#include "kernels/random_cases.h"

namespace wgk::test {
namespace {

Json random_rotary(Draw& draw, DType dtype) {
  const int64_t batch = draw.between(1, 3);
  const int64_t heads = draw.among({1, 2, 3, 4, 8});
  const int64_t tokens = draw.between(1, 9);
  const int64_t size = draw.among({2, 4, 6, 8, 12, 16, 24, 80, 100, 128});
  const int64_t pairs = draw.one_in(2) ? size / 2 : draw.between(1, size / 2);
  const Shape shape =
      draw.one_in(2) ? Shape{batch, heads, tokens, size} : Shape{batch, tokens, heads * size};
  const int64_t rows = draw.one_in(2) ? 0 : draw.between(1, 12);
  const Shape cache = rows > 0 ? Shape{rows, pairs} : Shape{batch, tokens, pairs};
  Json inputs = Json::object({{"x", draw.tensor(dtype, shape)},
                              {"cos", draw.tensor(dtype, cache)},
                              {"sin", draw.tensor(dtype, cache)}});
  if (rows > 0) {
    std::vector<int64_t> positions(batch * tokens);
    for (int64_t& position : positions) position = draw.between(0, rows - 1);
    inputs.add("positionIds",
               listed(draw.among({DType::Uint32, DType::Int64}), {batch, tokens}, positions));
  }
  return Json::object({{"attrs", Json::object({{"num_heads", heads},
                                               {"rotary_embedding_dim", 2 * pairs},
                                               {"interleaved", draw.between(0, 1)}})},
                       {"inputs", inputs},
                       {"outputs", Json::object({{"y", output_of(dtype, shape)}})}});
}

Json random_causal_conv(Draw& draw, DType dtype) {
  const int64_t sequences = draw.between(1, 9);
  const int64_t channels = draw.among({1, 2, 3, 4, 6, 8, 16, 33, 70, 136});
  const int64_t taps = draw.among({1, 2, 3, 4, 4, 5, 8, 12});
  const int64_t dilation = draw.among({1, 1, 2, 3});
  const int64_t capacity = draw.one_in(2) ? 0 : draw.between(1, 8);
  const int64_t longest = draw.among({1, 4, 40});
  std::vector<int64_t> offsets{0};
  std::vector<int64_t> counts;
  for (int64_t i = 0; i < sequences; ++i) {
    offsets.push_back(offsets.back() + draw.between(1, longest));
    counts.push_back(draw.between(-2, 10));
  }
  const Shape tokens{offsets.back(), channels};
  const Shape state{sequences, channels, (taps - 1) * dilation};
  Json inputs =
      Json::object({{"inputT", draw.tensor(dtype, tokens)},
                    {"weightT", draw.tensor(dtype, {channels, 1, taps})},
                    {"cumulativeSequenceLengthT", listed(DType::Int32, {sequences + 1}, offsets)},
                    {"initialStateT", draw.tensor(dtype, state)}});
  Json outputs = Json::object(
      {{"outputT", output_of(dtype, tokens)}, {"finalStateT", output_of(dtype, state)}});
  if (draw.one_in(2)) inputs.add("biasT", draw.tensor(dtype, {channels}));
  if (capacity > 0) inputs.add("captureCountT", listed(DType::Int32, {sequences}, counts));
  if (!draw.one_in(4))
    outputs.add("stateUpdateT", output_of(dtype, {sequences, capacity, channels}));
  return Json::object({{"attrs", Json::object({{"dilation", dilation},
                                               {"state_update_capacity", capacity},
                                               {"activation", draw.among({"none", "silu"})}})},
                       {"inputs", inputs},
                       {"outputs", outputs}});
}

const RandomOp kSequenceOps[] = {
    {"ai.onnx.RotaryEmbedding", 60, random_rotary},
    {"com.microsoft.VarlenCausalConvWithState", 40, random_causal_conv},
};
INSTANTIATE_TEST_SUITE_P(Sequences, RandomOps, testing::ValuesIn(kSequenceOps), random_op_name);

}  // namespace
}  // namespace wgk::test
