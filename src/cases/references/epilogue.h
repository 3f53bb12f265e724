#pragma once

#include <array>

#include "cases/references/activations.h"
#include "cases/references/elementwise.h"

namespace wgk::cases {

/// What a product does to the sum at an index of its output, which has this shape: its activation,
/// then its chain with the input `operand`.
inline auto epilogue_of(const Operands& operands, const Shape& shape) {
  return [activate = fused_activation(operands.attributes),
          chain = chain_reference(operands.attributes), operand = operands.optional("operand"),
          activates = operands.attributes.find("activation") != nullptr,
          shape](Expected sum, int64_t index) {
    const double other = operand != nullptr ? broadcast_at(*operand, shape, index) : 0;
    return chain(std::array{activates ? activate(sum) : sum, Expected{other}});
  };
}

}  // namespace wgk::cases
