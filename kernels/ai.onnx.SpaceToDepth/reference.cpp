#include "cases/references/moves.h"

namespace wgk::cases::ai_onnx_spacetodepth {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* input = &operands.input("input", 4);
  const int64_t block = operands.integer("blocksize", 1);
  const bool is_dcr = operands.attributes.string_or("mode", "DCR") == "DCR";
  const Shape given = input->shape;
  const Shape shape{given[0], given[1] * block * block, given[2] / block, given[3] / block};
  return {{{"output", by_coordinates(shape, [=](const Coordinates& where) {
              const int64_t pixel = is_dcr ? where[1] / given[1] : where[1] % (block * block);
              const int64_t channel = is_dcr ? where[1] % given[1] : where[1] / (block * block);
              return element_at(*input, {where[0], channel, where[2] * block + pixel / block,
                                         where[3] * block + pixel % block});
            })}}};
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_spacetodepth
