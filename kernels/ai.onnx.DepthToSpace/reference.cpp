#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_depthtospace {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* input = &operands.input("input", 4);
  const int64_t block = operands.integer("blocksize", 1);
  const bool is_dcr = operands.attributes.string_or("mode", "DCR") == "DCR";
  const Shape& given = input->shape;
  const Shape shape{given[0], given[1] / (block * block), given[2] * block, given[3] * block};
  return {{{"output", by_coordinates(shape, [=](const Coordinates& where) {
              const int64_t pixel = where[2] % block * block + where[3] % block;
              const int64_t channel =
                  is_dcr ? pixel * shape[1] + where[1] : where[1] * block * block + pixel;
              return element_at(*input, {where[0], channel, where[2] / block, where[3] / block});
            })}}};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_depthtospace
