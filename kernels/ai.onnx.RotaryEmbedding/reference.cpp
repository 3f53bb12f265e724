#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "cases/reference.h"

namespace wgk::cases::ai_onnx_rotaryembedding {
namespace {

Reference reference_of(const Operands& operands) {
  const bool heads_first = operands.input("x").shape.size() == 4;
  const HostTensor* x = &operands.input("x", heads_first ? 4 : 3);
  const HostTensor* positions = operands.optional("positionIds");
  const HostTensor* cos = &operands.input("cos", positions != nullptr ? 2 : 3);
  const HostTensor* sin = &operands.input("sin");
  const int64_t heads =
      heads_first ? x->shape[1] : std::max<int64_t>(operands.integer("num_heads", 1), 1);
  const int64_t length = x->shape[heads_first ? 2 : 1];
  const int64_t head_size = std::max<int64_t>(heads_first ? x->shape[3] : x->shape[2] / heads, 1);
  const int64_t pairs = cos->shape.back();
  const bool interleaved = operands.integer("interleaved", 0) != 0;

  Reference reference;
  reference.outputs["y"] = [=](int64_t index) -> Expected {
    const int64_t column = index % head_size;
    if (column >= 2 * pairs) return {at(*x, index), 0};
    const int64_t head = index / head_size;
    const int64_t token =
        heads_first ? head / (heads * length) * length + head % length : head / heads;
    const int64_t row = positions != nullptr ? positions->integer(token) : token;
    const int64_t angle = row * pairs + (interleaved ? column / 2 : column % pairs);
    const bool second = interleaved ? column % 2 == 1 : column >= pairs;
    const int64_t distance = interleaved ? 1 : pairs;
    const double own = at(*x, index) * at(*cos, angle);
    const double other = at(*x, second ? index - distance : index + distance) * at(*sin, angle);
    return {second ? own + other : own - other, std::abs(own) + std::abs(other)};
  };
  reference.flops = 6.0 * static_cast<double>(x->size()) * static_cast<double>(pairs) /
                    static_cast<double>(head_size);
  if (positions != nullptr) {
    std::unordered_set<int64_t> rows;
    for (uint64_t i = 0; i < positions->size(); ++i) rows.insert(positions->integer(i));
    reference.unread_bytes = 2.0 * static_cast<double>((cos->shape[0] - std::ssize(rows)) * pairs) *
                             static_cast<double>(host_bytes(cos->dtype));
  }
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_rotaryembedding
