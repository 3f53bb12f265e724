#pragma once

#include <array>

#include "cases/references/activations.h"
#include "cases/references/elementwise.h"

namespace wgk::cases {

/// What a product does to the sum at an index of its output, which has this shape: its activation,
/// then its chain with the inputs `operand` and `operand2`.
inline auto epilogue_of(const Operands& operands, const Shape& shape) {
  return [activate = fused_activation(operands.attributes),
          chain = chain_reference(operands.attributes), operand = operands.optional("operand"),
          operand2 = operands.optional("operand2"),
          activates = operands.attributes.find("activation") != nullptr,
          shape](Expected sum, int64_t index) {
    const auto element = [&](const HostTensor* tensor) {
      return Expected{tensor != nullptr ? broadcast_at(*tensor, shape, index) : 0};
    };
    return chain(std::array{activates ? activate(sum) : sum, element(operand), element(operand2)});
  };
}

}  // namespace wgk::cases
