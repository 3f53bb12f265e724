#include <algorithm>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_min {
namespace {

// Which of two zeros wins is left open, so adding 0 takes the sign off the result.
double real(double a, double b, double) { return std::isnan(b) ? b : std::min(a, b) + 0.0; }
int64_t integer(int64_t a, int64_t b) { return std::min(a, b); }

}  // namespace

OpReference definition() { return binary_op("Min", real, variadic_ports(integer)); }

}  // namespace wgk::cases::ai_onnx_min
