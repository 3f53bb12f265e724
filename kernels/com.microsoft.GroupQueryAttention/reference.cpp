#include <algorithm>
#include <numeric>

#include "cases/references/attention.h"

namespace wgk::cases::com_microsoft_groupqueryattention {
namespace {

/// The `count` heads from `first` on, normed if there are gains, and rotated if there are angles.
Heads fresh_heads(const Operands& operands, const Heads& all, int64_t first, int64_t count,
                  const HostTensor* gains, const std::vector<int64_t>* starts) {
  const int64_t size = all.shape[3];
  const double epsilon = operands.attributes.number_or("qk_norm_epsilon", 1e-6);
  const bool interleaved = operands.integer("rotary_interleaved", 0) == 1;
  const DType dtype = operands.input("queryT").dtype;
  return {{all.shape[0], count, all.shape[2], size}, [&](const Heads::Place& place) {
            const auto [batch, head, token, column] = place;
            const double* line = all.line(batch, first + head, token);
            const double squares = std::inner_product(line, line + size, line, 0.0);
            const auto normed = [&](int64_t i) {
              if (gains == nullptr) return line[i];
              return line[i] * at(*gains, i) /
                     std::sqrt(squares / static_cast<double>(size) + epsilon);
            };
            const int64_t pairs = starts != nullptr ? operands.input("cosCacheT", 2).shape[1] : 0;
            if (column >= 2 * pairs) return rounded_to(dtype, normed(column));
            const int64_t angle =
                ((*starts)[batch] + token) * pairs + (interleaved ? column / 2 : column % pairs);
            const int64_t partner = interleaved ? column ^ 1 : (column + pairs) % (2 * pairs);
            const double turned = normed(partner) * at(operands.input("sinCacheT"), angle);
            return rounded_to(dtype, normed(column) * at(operands.input("cosCacheT"), angle) +
                                         (partner < column ? turned : -turned));
          }};
}

Heads cache_after(const HostTensor* past, const Heads& fresh, const std::vector<int64_t>& starts,
                  int64_t capacity) {
  const auto [batches, heads, tokens, size] = fresh.shape;
  const int64_t length = past != nullptr ? past->shape[2] : 0;
  return {{batches, heads, capacity, size},
          [&, heads = heads, tokens = tokens, size = size](const Heads::Place& place) {
            const int64_t token = place[2] - starts[place[0]];
            if (token >= 0 && token < tokens) return fresh[{place[0], place[1], token, place[3]}];
            if (place[2] >= length) return 0.0;
            return at(*past, ((place[0] * heads + place[1]) * length + place[2]) * size + place[3]);
          }};
}

Reference reference_of(const Operands& operands) {
  const HostTensor& query = operands.input("queryT", 3);
  const HostTensor* lengths = &operands.input("seqlensKT");
  const HostTensor* past_key = operands.optional("pastKeyT");
  const int64_t heads = operands.integer("num_heads", 1);
  const int64_t key_heads = operands.integer("kv_num_heads", 1);
  const int64_t tokens = query.shape[1];
  const int64_t capacity = std::max({past_key != nullptr ? past_key->shape[2] : 0, tokens,
                                     operands.integer("totalSequenceLengthT", 0)});
  std::vector<int64_t> starts(query.shape[0]);
  for (size_t i = 0; i < starts.size(); ++i)
    starts[i] = std::max<int64_t>(lengths->integer(i) + 1 - tokens, 0);

  const bool apart = operands.optional("keyT") != nullptr;
  const auto* turned = operands.integer("do_rotary", 0) == 1 ? &starts : nullptr;
  const Heads all(query, apart ? heads : heads + 2 * key_heads);
  const Heads keys =
      fresh_heads(operands, apart ? Heads(operands.input("keyT"), key_heads) : all,
                  apart ? 0 : heads, key_heads, operands.optional("kNormWeightT"), turned);
  const Heads values =
      fresh_heads(operands, apart ? Heads(operands.input("valueT"), key_heads) : all,
                  apart ? 0 : heads + key_heads, key_heads, nullptr, nullptr);
  Attention call{
      .q = fresh_heads(operands, all, 0, heads, operands.optional("qNormWeightT"), turned),
      .k = cache_after(past_key, keys, starts, capacity),
      .v = cache_after(operands.optional("pastValueT"), values, starts, capacity),
      .batches = query.shape[0],
      .heads = heads,
      .heads_last = true,
      .softcap = operands.attributes.number_or("softcap", 0),
      .empty_row = 0};
  const double scale = operands.attributes.number_or("scale", 0);
  call.scale = scale != 0 ? scale : call.usual_scale();
  if (const HostTensor* bias = operands.optional("attentionBiasT"))
    call.masks.push_back({Heads(*bias), std::plus()});
  if (operands.integer("smooth_softmax", -1) == 1) call.sinks.resize(heads);
  if (const HostTensor* sinks = operands.optional("headSinkT")) {
    call.sinks.resize(heads);
    for (int64_t head = 0; head < heads; ++head) call.sinks[head] = at(*sinks, head);
  }
  call.sees = [=, window = operands.integer("local_window_size", -1),
               causal = operands.integer("causal", 1) != 0](int64_t batch, int64_t token,
                                                            int64_t key) {
    const int64_t position = starts[batch] + token;
    return key <= lengths->integer(batch) && (!causal || key <= position) &&
           (window <= 0 || key > position - window);
  };

  Reference reference = attention_reference(call, "outputT", query.dtype);
  // A rotated key is a sum of two terms, neither of which is much larger than its head's largest
  // element.
  reference.outputs["presentKeyT"] = [cache = call.k.copy()](int64_t index) {
    return Expected{cache(index).value, 8};
  };
  reference.outputs["presentValueT"] = call.v.copy();
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::com_microsoft_groupqueryattention
