#include "cases/references/elementwise.h"
#include "cases/references/lines.h"

namespace wgk::cases::ai_onnx_lpnormalization {
namespace {

Reference reference_of(const Operands& operands) {
  const HostTensor* x = &operands.input("input");
  const int64_t axis = operands.integer("axis", -1);
  const auto p = static_cast<double>(operands.integer("p", 2));
  const auto layout = lines::Layout::over(x->shape, axis, axis);
  const auto norms = lines::once_for_each_line([=](int64_t line) {
    const auto power = [p](double v) { return std::pow(std::abs(v), p); };
    return std::pow(lines::sum_of(layout.gather(line, lines::elements_of(*x)), power).value, 1 / p);
  });
  return one_flop_each("output", x->size(), [=](int64_t index) {
    const double norm = norms(layout.line_of(index));
    const double y = norm == 0 ? 0 : at(*x, index) / norm;
    return Expected{y, std::abs(y)};
  });
}

}  // namespace

OpReference definition() { return {reference_of}; }

}  // namespace wgk::cases::ai_onnx_lpnormalization
