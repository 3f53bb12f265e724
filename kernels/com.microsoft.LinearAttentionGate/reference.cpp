#include "cases/references/recurrences.h"

namespace wgk::cases::com_microsoft_linearattentiongate {
namespace {

Reference reference_of(const Operands& operands) {
  Reference reference;
  reference.outputs["decayT"] = [a = &operands.input("aT"), bias = &operands.input("dtBiasT", 1),
                                 scale = &operands.input("decayScaleT", 1)](int64_t index) {
    const double decay = gated_decay(at(*a, index), *bias, *scale, index % bias->shape[0]);
    return Expected{decay, 4 * std::abs(decay)};
  };
  reference.outputs["betaT"] = [b = operands.optional("bT")](int64_t index) {
    return Expected{scalar_function("Sigmoid")(at(*b, index), 0, 0), 1};
  };
  return reference;
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::com_microsoft_linearattentiongate
