#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_mod {
namespace {

double real_remainder(double a, double b, double) { return std::fmod(a, b); }

double real_modulo(double a, double b, double) {
  const double rest = std::fmod(a, b);
  return rest == 0 ? std::copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

int64_t integer_remainder(int64_t a, int64_t b) { return b == 0 || b == -1 ? 0 : a % b; }

int64_t integer_modulo(int64_t a, int64_t b) {
  const int64_t rest = integer_remainder(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

Reference reference_of(const Operands& operands) {
  return operands.integer("fmod", 0) != 0
             ? binary_reference(operands, real_remainder, {integer_remainder})
             : binary_reference(operands, real_modulo, {integer_modulo});
}

}  // namespace

OpReference definition() {
  return {reference_of, {{"Fmod", real_remainder}, {"Mod", real_modulo}}};
}

}  // namespace wgk::cases::ai_onnx_mod
