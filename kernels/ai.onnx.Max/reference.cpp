#include <algorithm>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_max {
namespace {

// Which of two zeros wins is left open, so adding 0 takes the sign off the result.
double real(double a, double b, double) { return std::isnan(b) ? b : std::max(a, b) + 0.0; }
int64_t integer(int64_t a, int64_t b) { return std::max(a, b); }

}  // namespace

OpReference definition() { return binary_op("Max", real, variadic_ports(integer)); }

}  // namespace wgk::cases::ai_onnx_max
