#include "cases/references/rotary.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace wgk::cases {
namespace {

/// For each pair, which of a token's three positions turns it.
std::vector<int64_t> streams_of_pairs(const Operands& operands, int64_t pairs) {
  std::vector<int64_t> streams(pairs);
  const Json* given = operands.attributes.find("mrope_section");
  if (given == nullptr) return streams;
  const std::vector<int64_t> sections = given->integers();
  const bool takes_turns = operands.integer("mrope_layout", 0) == 1;
  for (int64_t stream = 1, first = sections.at(0); stream < 3; first += sections.at(stream++)) {
    for (int64_t i = 0; i < sections.at(stream); ++i) {
      const int64_t pair = takes_turns ? 3 * i + stream : first + i;
      if (pair < pairs) streams[pair] = stream;
    }
  }
  return streams;
}

}  // namespace

Reference rotary_reference(const Operands& operands) {
  const bool heads_first = operands.input("x").shape.size() == 4;
  const HostTensor* x = &operands.input("x", heads_first ? 4 : 3);
  const HostTensor* positions = operands.optional("positionIds");
  const HostTensor* cos = &operands.input("cos", positions != nullptr ? 2 : 3);
  const HostTensor* sin = &operands.input("sin");
  const int64_t pairs = cos->shape.back();
  const int64_t given_heads = heads_first ? x->shape[1] : operands.integer("num_heads", 0);
  const int64_t heads =
      std::max<int64_t>(given_heads > 0 || pairs == 0 ? given_heads : x->shape[2] / pairs / 2, 1);
  const int64_t length = x->shape[heads_first ? 2 : 1];
  const int64_t head_size = std::max<int64_t>(heads_first ? x->shape[3] : x->shape[2] / heads, 1);
  const std::vector<int64_t> streams = streams_of_pairs(operands, pairs);
  const double scale = operands.attributes.number_or("scale", 1);
  const bool interleaved = operands.integer("interleaved", 0) != 0;

  Reference reference;
  reference.outputs["y"] = [=](int64_t index) -> Expected {
    const int64_t column = index % head_size;
    if (column >= 2 * pairs) return {at(*x, index), 0};
    const int64_t head = index / head_size;
    const int64_t token =
        heads_first ? head / (heads * length) * length + head % length : head / heads;
    const int64_t pair = interleaved ? column / 2 : column % pairs;
    const int64_t row = positions == nullptr ? token
                        : positions->shape.size() < 2
                            ? positions->integer(0) + token % length
                            : positions->integer(streams[pair] * x->shape[0] * length + token);
    const int64_t angle = row * pairs + pair;
    const bool second = interleaved ? column % 2 == 1 : column >= pairs;
    const int64_t distance = interleaved ? 1 : pairs;
    const double own = at(*x, index) * at(*cos, angle) * scale;
    const double other =
        at(*x, second ? index - distance : index + distance) * at(*sin, angle) * scale;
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

}  // namespace wgk::cases
