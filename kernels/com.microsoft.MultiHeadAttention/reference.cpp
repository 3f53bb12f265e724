#include "cases/references/attention.h"

namespace wgk::cases::com_microsoft_multiheadattention {
namespace {

Reference reference_of(const Operands& operands) {
  const int64_t heads = operands.integer("num_heads", 1);
  Attention call{.q = Heads(operands.input("queryT", 3), heads),
                 .k = Heads(operands.input("keyT"), heads),
                 .v = Heads(operands.input("valueT"), heads)};
  call.batches = call.q.shape[0];
  call.heads = heads;
  call.heads_last = true;
  call.scale = operands.attributes.number_or("scale", 0);
  if (call.scale == 0) call.scale = call.usual_scale();

  if (const HostTensor* bias = operands.optional("biasT")) {
    const int64_t width = heads * call.q.shape[3];
    call.q = call.q.plus(*bias, 0);
    if (operands.input("keyT").shape.size() == 3) {
      call.k = call.k.plus(*bias, width);
      call.v = call.v.plus(*bias, 2 * width);
    }
  }
  if (const HostTensor* padding = operands.optional("keyPaddingMaskT")) {
    const double fill = operands.attributes.number_or("mask_filter_value", -10000);
    Heads flags(*padding);
    flags.shape = {call.batches, 1, padding->shape.size() == 3 ? call.q.shape[2] : 1,
                   call.k.shape[2]};
    call.masks.push_back(
        {flags, [=](double score, double flag) { return flag > 0 ? score : score + fill; }});
  }
  if (const HostTensor* bias = operands.optional("attentionBiasT")) {
    call.masks.push_back({Heads(*bias), std::plus<>()});
  }
  if (operands.integer("unidirectional", 0) != 0) {
    call.sees = [](int64_t, int64_t query, int64_t key) { return key <= query; };
  }
  return attention_reference(std::move(call), "outputT", operands.input("queryT").dtype);
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::com_microsoft_multiheadattention
