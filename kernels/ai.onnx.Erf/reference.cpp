#include <cmath>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_erf {
namespace {

double formula(double v, double, double) { return std::erf(v); }

}  // namespace

OpReference definition() { return unary_op("Erf", formula); }

}  // namespace wgk::cases::ai_onnx_erf
