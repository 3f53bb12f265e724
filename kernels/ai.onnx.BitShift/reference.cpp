#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_bitshift {
namespace {

int64_t left(int64_t x, int64_t y) { return y >= 0 && y < 64 ? x << y : 0; }
int64_t right(int64_t x, int64_t y) { return x >> (y >= 0 && y < 64 ? y : 63); }

Reference reference_of(const Operands& operands) {
  const bool to_left = operands.attributes.string_or("direction", "") == "LEFT";
  return binary_reference(operands, nullptr, {to_left ? left : right, {"x", "y"}, "z"});
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_bitshift
