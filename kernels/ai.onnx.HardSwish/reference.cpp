#include <algorithm>

#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_hardswish {
namespace {

double formula(double v, double, double) { return v * std::clamp(v / 6 + 0.5, 0.0, 1.0); }

}  // namespace

OpReference definition() { return unary_op("HardSwish", formula); }

}  // namespace wgk::cases::ai_onnx_hardswish
