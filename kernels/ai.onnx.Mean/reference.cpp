#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_mean {
namespace {

// The sum is an f32, and so may overflow.
double mean(double sum, size_t count) {
  return rounded_to(DType::Float32, sum) / static_cast<double>(count);
}

double of_two(double a, double b, double) { return mean(a + b, 2); }

Reference reference_of(const Operands& operands) {
  return map_reference(operands, variadic_ports().inputs, "y", [](auto elements) {
    Expected sum;
    for (const InputElement& element : elements) sum.add(element.real);
    return Expected{mean(sum.value, elements.size()), sum.magnitude};
  });
}

}  // namespace

OpReference definition() { return {reference_of, {{"Mean", of_two}}}; }

}  // namespace wgk::cases::ai_onnx_mean
