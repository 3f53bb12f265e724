#include <array>

#include "cases/references/elementwise.h"
#include "cases/references/lines.h"

namespace wgk::cases::com_microsoft_gatedrmsnorm {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("xT");
  const HostTensor* scale = &operands.input("scaleT", 1);
  const int64_t length = scale->shape[0];
  const auto divisor_of = lines::once_for_each_line(
      [=, epsilon = operands.attributes.number_or("epsilon", 1e-5)](int64_t group) {
        double squares = 0;
        for (int64_t i = 0; i < length; ++i) squares += std::pow(at(*x, group * length + i), 2);
        return std::sqrt(squares / static_cast<double>(length) + epsilon);
      });
  Reference reference;
  reference.outputs["yT"] = [=, gates = &operands.input("gateT"),
                             silu =
                                 operands.attributes.string_or("activation", "silu") != "sigmoid",
                             chain = chain_reference(operands.attributes)](int64_t index) {
    const double gate = at(*gates, index);
    const double y = at(*x, index) / divisor_of(index / length) * at(*scale, index % length) *
                     (silu ? gate : 1) / (1 + std::exp(-gate));
    return chain(std::array{Expected{y, 2 * std::abs(y)}});
  };
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::com_microsoft_gatedrmsnorm
