#include <limits>

#include "cases/references/attention.h"

namespace wgk::cases::ai_onnx_attention {
namespace {

constexpr double kHidden = -std::numeric_limits<double>::infinity();

Attention::Mask mask_of(const HostTensor& mask) {
  if (mask.dtype == DType::Bool) {
    return {Heads(mask), [](double score, double flag) { return flag != 0 ? score : kHidden; }};
  }
  const double lowest =
      mask.dtype == DType::Float16 ? -65504 : std::numeric_limits<float>::lowest();
  return {Heads(mask), [=](double score, double bias) {
            return bias <= lowest ? score + kHidden : score + bias;
          }};
}

Reference reference_of(const Operands& operands) {
  const int64_t key_heads = operands.integer("kv_num_heads", 1);
  Attention call{.q = Heads(operands.input("q"), operands.integer("q_num_heads", 1)),
                 .k = Heads(operands.input("k"), key_heads),
                 .v = Heads(operands.input("v"), key_heads)};
  int64_t past = 0;
  if (const HostTensor* past_key = operands.optional("past_key")) {
    past = past_key->shape[2];
    call.k = Heads(*past_key).followed_by(call.k);
    call.v = Heads(operands.input("past_value")).followed_by(call.v);
  }
  call.batches = call.q.shape[0];
  call.heads = call.q.shape[1];
  call.heads_last = operands.input("q").shape.size() == 3;
  call.scale = operands.attributes.number_or("scale", call.usual_scale());
  call.softcap = operands.attributes.number_or("softcap", 0);
  call.empty_row = 0;

  int64_t keys = call.k.shape[2];
  if (const HostTensor* mask = operands.optional("attn_mask")) {
    call.masks.push_back(mask_of(*mask));
    if (!mask->shape.empty() && mask->shape.back() != 1) keys = mask->shape.back();
  }
  const int64_t before = operands.integer("left_window_size", -1);
  const int64_t after =
      operands.integer("is_causal", 0) != 0 ? 0 : operands.integer("right_window_size", -1);
  call.sees = [=, lengths = operands.optional("nonpad_kv_seqlen"), queries = call.q.shape[2]](
                  int64_t batch, int64_t query, int64_t key) {
    const int64_t length = lengths != nullptr ? lengths->integer(batch) : keys;
    const int64_t position = query + (lengths != nullptr ? length - queries : past);
    return key < std::min(keys, length) && (before < 0 || key >= position - before) &&
           (after < 0 || key <= position + after);
  };

  Reference reference = attention_reference(call, "y", operands.input("q").dtype);
  reference.outputs["present_key"] = call.k.copy();
  reference.outputs["present_value"] = call.v.copy();
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_attention
