#include "cases/references/elementwise.h"

namespace wgk::cases::com_microsoft_quickgelu {
namespace {

double formula(double v, double alpha, double) { return v * logistic(alpha * v); }

}  // namespace

OpReference definition() {
  return unary_op("QuickGelu", formula, {.alpha = 1.702, .input = "X", .output = "Y"});
}

}  // namespace wgk::cases::com_microsoft_quickgelu
