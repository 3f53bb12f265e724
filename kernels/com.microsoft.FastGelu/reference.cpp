#include "cases/references/elementwise.h"

namespace wgk::cases::com_microsoft_fastgelu {
namespace {

double formula(double x, double bias, double) {
  return scalar_function("GeluTanh")(x + bias, 0, 0);
}

}  // namespace

OpReference definition() {
  return {[](const Operands& operands) {
            return biased_reference(operands, "GeluTanh", {"X", "bias"}, "Y");
          },
          {{"FastGelu", formula}, {"BiasFastGelu", formula}}};
}

}  // namespace wgk::cases::com_microsoft_fastgelu
