#include <cmath>
#include <numbers>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_gelu {
namespace {

double exact(double v, double, double) { return v * std::erfc(-v / std::numbers::sqrt2) / 2; }

double by_tanh(double v, double, double) {
  return v * logistic(2 * std::sqrt(2 / std::numbers::pi) * (v + 0.044715 * v * v * v));
}

Reference reference_of(const Operands& operands) {
  const bool tanh = operands.attributes.string_or("approximate", "none") == "tanh";
  return unary_reference(operands, tanh ? "GeluTanh" : "Gelu");
}

}  // namespace

OpReference definition() { return {reference_of, {{"Gelu", exact}, {"GeluTanh", by_tanh}}}; }

}  // namespace wgk::cases::ai_onnx_gelu
