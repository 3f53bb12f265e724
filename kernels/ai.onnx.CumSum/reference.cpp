#include "cases/references/elementwise.h"
#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_cumsum {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("x");
  const int64_t axis = operands.integer("axis", -1);
  const bool exclusive = operands.integer("exclusive", 0) != 0;
  const bool reverse = operands.integer("reverse", 0) != 0;
  const auto layout = lines::Layout::over(x->shape, axis, axis);
  const auto scans = lines::once_for_each_line([=](int64_t line) {
    const std::vector<double> values = layout.gather(line, lines::elements_of(*x));
    std::vector<Expected> sums(values.size());
    Expected sum;
    for (size_t n = 0; n < values.size(); ++n) {
      const size_t place = reverse ? values.size() - 1 - n : n;
      const Expected before = sum;
      sum.add(values[place]);
      sums[place] = exclusive ? before : sum;
    }
    return sums;
  });
  return one_flop_each("y", x->size(), [=](int64_t index) {
    return scans(layout.line_of(index))[layout.place_of(index)];
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_cumsum
