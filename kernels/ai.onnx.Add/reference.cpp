#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_add {
namespace {

double formula(double a, double b, double) { return a + b; }

}  // namespace

OpReference definition() { return binary_op("Add", formula); }

}  // namespace wgk::cases::ai_onnx_add
