#include "cases/references/quantized.h"

#include <array>

#include "cases/references/elementwise.h"
#include "cases/references/lines.h"

namespace wgk::cases {
namespace {

struct QuantizedWeights {
  Expected times(lines::Line row, int64_t column) const {
    const int64_t blocks = (std::ssize(row) + block_size - 1) / block_size;
    const int64_t padded_blocks = (blocks * bits + 7) / 8 * 8 / bits;
    const double middle = std::ldexp(0.5, static_cast<int>(bits));
    Expected sum;
    for (int64_t k = 0; k < std::ssize(row); ++k) {
      const int64_t block = k / block_size;
      const double zero =
          zeros == nullptr ? middle
          : zeros->dtype == DType::Uint8
              ? static_cast<double>(level_at(*zeros, column * padded_blocks + block, bits))
              : at(*zeros, column * blocks + block);
      const auto level =
          static_cast<double>(level_at(*levels, column * blocks * block_size + k, bits));
      const double factor = row[k] * at(*scales, column * blocks + block);
      sum.add(factor * (level - zero));
      sum.magnitude += std::abs(factor) * middle / 2;  // The zero may be taken off afterwards.
    }
    // Matrix units take each weight rounded to float16.
    if (scales->dtype == DType::Float16) sum.magnitude *= 0x1p-12 / kSumError;
    return sum;
  }

  const HostTensor* levels;
  const HostTensor* scales;
  const HostTensor* zeros;
  int64_t bits;
  int64_t block_size;
};

}  // namespace

int64_t level_at(const HostTensor& bytes, int64_t index, int64_t bits) {
  return (bytes.integer(index * bits / 8) >> (index * bits % 8)) & ((1 << bits) - 1);
}

Reference quantized_product_reference(const Operands& operands) {
  const HostTensor* a = &operands.input("aT");
  const int64_t depth = operands.integer("K", 1);
  const int64_t columns = operands.integer("N", 1);
  const auto weights = [&](const char* levels, const char* scales, const char* zeros) {
    return QuantizedWeights{operands.optional(levels), operands.optional(scales),
                            operands.optional(zeros), operands.integer("bits", 4),
                            operands.integer("block_size", 16)};
  };
  const auto added = [a, skip = operands.optional("skipT")](int64_t index) {
    Expected sum;
    sum.add(at(*a, index));
    if (skip != nullptr) sum.add(at(*skip, index));
    return sum;
  };
  const auto row_at = lines::once_for_each_line(
      [=, gains = operands.optional("normScaleT"),
       epsilon = operands.attributes.number_or("epsilon", 1e-5)](int64_t row) {
        std::vector<double> values(depth);
        for (int64_t k = 0; k < depth; ++k) values[k] = added(row * depth + k).value;
        if (gains == nullptr) return values;
        const double squares = lines::sum_of(values, [](double v) { return v * v; }).value;
        const double divisor = std::sqrt(squares / static_cast<double>(depth) + epsilon);
        for (int64_t k = 0; k < depth; ++k) values[k] *= at(*gains, k) / divisor;
        return values;
      });

  Reference reference;
  reference.outputs["residualT"] = added;
  reference.outputs["yT"] = [=, first = weights("bT", "scalesT", "zeroPointsT"),
                             up = weights("upBT", "upScalesT", "upZeroPointsT"),
                             bias = operands.optional("biasT"),
                             operand = operands.optional("operand"),
                             chain = chain_reference(operands.attributes)](int64_t index) {
    const std::vector<double>& row = row_at(index / columns);
    Expected sum = first.times(row, index % columns);
    if (bias != nullptr) sum.add(at(*bias, index % columns));
    Expected other;
    if (up.levels != nullptr) other = up.times(row, index % columns);
    if (operand != nullptr) other.value = (*operand)[index % operand->size()];
    return chain(std::array{sum, other});
  };
  const double products = operands.optional("upBT") != nullptr ? 2 : 1;
  reference.flops = 2 * products * static_cast<double>(a->size() * columns);
  return reference;
}

}  // namespace wgk::cases
