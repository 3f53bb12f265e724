#include <algorithm>

#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_trilu {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* input = &operands.input("input");
  const int64_t k = integers_named(operands, "k", {0}).at(0);
  const bool upper = operands.integer("upper", 1) != 0;
  const auto is_kept = [=](int64_t row, int64_t column) {
    return upper ? column - row >= k : column - row <= k;
  };
  const int64_t rows = input->shape.at(input->shape.size() - 2);
  const int64_t columns = input->shape.back();
  uint64_t kept = 0;
  for (int64_t i = 0; i < rows * columns; ++i) kept += is_kept(i / columns, i % columns) ? 1 : 0;
  kept *= input->size() / std::max<int64_t>(rows * columns, 1);

  const auto element = [=](int64_t index) {
    return Expected{is_kept(index / columns % rows, index % columns) ? at(*input, index) : 0, 0};
  };
  return {{{"output", element}}, 0, bytes_left_out(*input, kept)};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_trilu
