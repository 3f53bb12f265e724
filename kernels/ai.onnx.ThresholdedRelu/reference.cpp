#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_thresholdedrelu {
namespace {

double formula(double v, double alpha, double) { return v > alpha ? v : 0; }

}  // namespace

OpReference definition() { return unary_op("ThresholdedRelu", formula, {.alpha = 1}); }

}  // namespace wgk::cases::ai_onnx_thresholdedrelu
