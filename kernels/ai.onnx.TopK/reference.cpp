#include <algorithm>
#include <memory>
#include <numeric>

#include "cases/reference.h"

namespace wgk::cases::ai_onnx_topk {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  const int64_t k = operands.integer("k", 0);
  const bool largest = operands.integer("largest", 1) != 0;
  const int64_t axis = operands.integer("axis", -1);
  const auto along = (axis < 0 ? x->shape.end() : x->shape.begin()) + axis;
  const int64_t length = *along;
  const auto inner = static_cast<int64_t>(element_count(Shape(along + 1, x->shape.end())));
  Reference reference;
  if (k == 0) return reference;

  const auto orders = std::make_shared<std::map<int64_t, std::vector<int64_t>>>();
  const auto start_of = [=](int64_t i) { return i / inner / k * length * inner + i % inner; };
  const auto index_of = [=](int64_t i) {
    std::vector<int64_t>& order = (*orders)[start_of(i)];
    if (order.empty()) {
      order.resize(length);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, [&](int64_t a, int64_t b) {
        const double low = at(*x, start_of(i) + (largest ? b : a) * inner);
        const double high = at(*x, start_of(i) + (largest ? a : b) * inner);
        return low < high || (std::isnan(high) && !std::isnan(low));
      });
    }
    return order[i / inner % k];
  };
  reference.outputs["indices"] = [=](int64_t i) {
    return Expected{static_cast<double>(index_of(i))};
  };
  reference.outputs["values"] = [=](int64_t i) {
    return Expected{at(*x, start_of(i) + index_of(i) * inner)};
  };
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_topk
