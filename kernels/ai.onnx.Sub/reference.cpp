#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_sub {
namespace {

double formula(double a, double b, double) { return a - b; }

}  // namespace

OpReference definition() { return binary_op("Sub", formula); }

}  // namespace wgk::cases::ai_onnx_sub
