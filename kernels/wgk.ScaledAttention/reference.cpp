#include "cases/references/attention.h"
#include "cases/references/elementwise.h"

namespace wgk::cases::wgk_scaledattention {
namespace {

Shape leading_axes(const HostTensor& tensor) {
  return {tensor.shape.begin(), tensor.shape.end() - 2};
}

Reference reference_of(const Operands& operands) {
  const HostTensor& q = operands.input("q");
  const HostTensor& k = operands.input("kT");
  const HostTensor& v = operands.input("v");
  Shape leading = broadcast_shape(leading_axes(q), leading_axes(k));
  leading.insert(leading.begin(), 2 - leading.size(), 1);

  Attention call{.q = Heads(q), .k = Heads(k).transposed(), .v = Heads(v)};
  call.batches = leading[0];
  call.heads = leading[1];
  call.scale = operands.attributes.number_or("scale", 1);
  call.nan_to_zero = operands.integer("nan_to_zero", 0) != 0;
  const double fill = operands.attributes.number_or("fill", 0);
  const bool fill_where = operands.integer("fill_where", 0) != 0;
  for (const char* name : {"mask0", "mask1"}) {
    const HostTensor* mask = operands.optional(name);
    if (mask == nullptr) continue;
    const auto fills = [=](double score, double flag) {
      return (flag != 0) == fill_where ? fill : score;
    };
    call.masks.push_back({Heads(*mask), std::plus<>()});
    if (mask->dtype == DType::Bool) call.masks.back().apply = fills;
  }
  return attention_reference(std::move(call), "y", q.dtype);
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::wgk_scaledattention
