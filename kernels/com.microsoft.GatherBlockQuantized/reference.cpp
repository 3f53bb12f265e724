#include <algorithm>

#include "cases/references/quantized.h"

namespace wgk::cases::com_microsoft_gatherblockquantized {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* data = &operands.input("dataT", 2);
  const HostTensor* indices = &operands.input("indicesT");
  const HostTensor* scales = &operands.input("scalesT", 2);
  const HostTensor* zeros = operands.optional("zeroPointsT");
  const std::string nibbles = operands.attributes.string_or("nibbles", "none");
  const int64_t bits = nibbles == "none" ? operands.integer("bits", 4) : 4;
  const int64_t block_size = operands.integer("block_size", 128);
  const int64_t columns = data->shape[1] * 8 / bits;
  const int64_t blocks = scales->shape[1];
  const int64_t row_zeros = nibbles == "none" ? (blocks * bits + 7) / 8 * 8 / bits : blocks;
  const auto value_at = [=](const HostTensor& bytes, int64_t index) {
    const int64_t level = level_at(bytes, index, bits);
    return nibbles == "int4" && level >= 8 ? level - 16 : level;
  };

  Reference reference;
  reference.outputs["outputT"] = [=](int64_t index) -> Expected {
    const int64_t row = (indices->integer(index / columns) + data->shape[0]) % data->shape[0];
    const int64_t block = index % columns / block_size;
    const int64_t usual_zero = nibbles == "none" ? 1 << (bits - 1) : 0;
    const int64_t zero = zeros != nullptr ? value_at(*zeros, row * row_zeros + block) : usual_zero;
    const double value =
        static_cast<double>(value_at(*data, row * columns + index % columns) - zero) *
        at(*scales, row * blocks + block);
    return {value, std::abs(value)};
  };
  const double unread =
      1 - static_cast<double>(indices->size()) / static_cast<double>(data->shape[0]);
  reference.unread_bytes =
      std::max(unread, 0.0) * static_cast<double>(data->bytes.size() + scales->bytes.size());
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::com_microsoft_gatherblockquantized
