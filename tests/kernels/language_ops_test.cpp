#include <gtest/gtest.h>

#include "kernels/random_cases.h"

namespace wgk::test {
namespace {

Json random_bytes(Draw& draw, const Shape& shape) {
  Json bytes = output_of(DType::Uint8, shape);
  bytes.add("dist", "randint");
  bytes.add("min", 0);
  bytes.add("max", 256);
  bytes.add("seed", draw.between(0, 1000));
  return bytes;
}

Json random_quantized_product(Draw& draw, DType dtype, bool normed) {
  const int64_t bits = draw.among({2, 4, 4, 8});
  const int64_t block = draw.among({16, 32, 32, 128});
  const int64_t depth = draw.among({5, 42, 96, 200, 576, 2304});
  const int64_t columns = draw.among({1, 6, 40, 67});
  const int64_t rows = draw.among({1, 1, 3, normed ? 2 : 37});
  const int64_t blocks = (depth + block - 1) / block;
  const int64_t kind_of_zeros = draw.between(0, 2);
  Json inputs = Json::object({{"aT", draw.tensor(dtype, {rows, depth})}});
  const auto add_weights = [&](const char* levels, const char* scales, const char* zeros) {
    inputs.add(levels, random_bytes(draw, {columns, blocks, block * bits / 8}));
    inputs.add(scales, draw.tensor(dtype, {columns, blocks}, 0.1 / (1 << bits)));
    if (kind_of_zeros == 1)
      inputs.add(zeros, random_bytes(draw, {columns, (blocks * bits + 7) / 8}));
    if (kind_of_zeros == 2) inputs.add(zeros, draw.tensor(dtype, {columns, blocks}));
  };
  add_weights("bT", "scalesT", "zeroPointsT");
  Json attributes =
      Json::object({{"K", depth}, {"N", columns}, {"bits", bits}, {"block_size", block}});
  Json outputs = Json::object({{"yT", output_of(dtype, {rows, columns})}});
  Json tunables = Json::object({{"LANES", draw.among({0, 0, 8})},
                                {"COLUMNS", draw.among({0, 2, 8})},
                                {"INVOCATIONS", draw.among({0, 64, 512})}});
  if (draw.one_in(2) && (!normed || kind_of_zeros == 0)) {
    attributes.add("chain", Json::parse(R"([["Tanh", "x0"], ["Mul", "t0", "x1"]])", "chain"));
    normed ? add_weights("upBT", "upScalesT", "upZeroPointsT")
           : void(inputs.add("operand", draw.tensor(dtype, {rows, columns})));
  }
  if (normed) inputs.add("normScaleT", draw.tensor(dtype, {depth}));
  // WebGPU's default limits allow eight buffers.
  if (normed && draw.one_in(2) && inputs.members().size() <= 5) {
    inputs.add("skipT", draw.tensor(dtype, {rows, depth}));
    outputs.add("residualT", output_of(dtype, {rows, depth}));
  }
  if (draw.one_in(2) && inputs.members().size() + outputs.members().size() < 8)
    inputs.add("biasT", draw.tensor(dtype, {columns}));
  for (const char* name : {"MATRIX_TILE", "FMA_TILE"}) {
    if (!normed) tunables.add(name, draw.between(-1, 18));
  }
  return Json::object(
      {{"attrs", attributes}, {"tunables", tunables}, {"inputs", inputs}, {"outputs", outputs}});
}

Json random_grouped_attention(Draw& draw, DType dtype) {
  const int64_t batch = draw.between(1, 2);
  const int64_t key_heads = draw.between(1, 2);
  const int64_t heads = key_heads * draw.between(1, 4);
  const int64_t size = draw.among({16, 24, 64, 80});
  const int64_t tokens = draw.among({1, 1, 5, 19});
  const Shape cache{batch, key_heads, draw.among({40, 300}), size};
  std::vector<int64_t> lasts(batch);
  for (int64_t& last : lasts) last = draw.between(tokens, cache[2]) - 1;

  const bool packed = draw.one_in(2);
  const int64_t width = (heads + (packed ? 2 * key_heads : 0)) * size;
  Json inputs = Json::object({{"queryT", draw.tensor(dtype, {batch, tokens, width})},
                              {"pastKeyT", draw.tensor(dtype, cache)},
                              {"pastValueT", draw.tensor(dtype, cache)},
                              {"seqlensKT", listed(DType::Int32, {batch}, lasts)}});
  const auto add_both = [&](const char* first, const char* second, const Shape& shape) {
    inputs.add(first, draw.tensor(dtype, shape, 0.7));
    inputs.add(second, draw.tensor(dtype, shape, 0.7));
  };
  Json attributes = Json::object({{"num_heads", heads},
                                  {"kv_num_heads", key_heads},
                                  {"local_window_size", draw.among({-1, -1, 7})},
                                  {"softcap", draw.among({0, 0, 3})}});
  if (!packed) add_both("keyT", "valueT", {batch, tokens, key_heads * size});
  if (draw.one_in(3)) add_both("qNormWeightT", "kNormWeightT", {size});
  if (!draw.one_in(3)) {
    attributes.add("do_rotary", 1);
    attributes.add("rotary_interleaved", draw.between(0, 1));
    add_both("cosCacheT", "sinCacheT", {cache[2], 8 * draw.between(1, size / 16)});
  }
  const Json tunables = Json::object({{"HEADS", draw.among({0, 2, 4})},
                                      {"INVOCATIONS", draw.among({32, 128, 512})},
                                      {"SPLITS", draw.among({0, 0, 3})}});
  const Json outputs = Json::object({{"outputT", output_of(dtype, {batch, tokens, heads * size})},
                                     {"presentKeyT", output_of(dtype, cache)},
                                     {"presentValueT", output_of(dtype, cache)}});
  return Json::object(
      {{"attrs", attributes}, {"tunables", tunables}, {"inputs", inputs}, {"outputs", outputs}});
}

TEST(LanguageOps, QuantizedProductsMatchTheirReference) {
  check_random_cases("com.microsoft.MatMulNBits", 8, [](Draw& draw, DType dtype) {
    return random_quantized_product(draw, dtype, false);
  });
}

TEST(LanguageOps, NormedProductsMatchTheirReference) {
  check_random_cases("wgk.NormMatMulNBits", 12, [](Draw& draw, DType dtype) {
    return random_quantized_product(draw, dtype, true);
  });
}

TEST(LanguageOps, GroupedAttentionMatchesItsReference) {
  check_random_cases("com.microsoft.GroupQueryAttention", 6, random_grouped_attention);
}

}  // namespace
}  // namespace wgk::test
