#include "cases/references/elementwise.h"

namespace wgk::cases::com_microsoft_biasgelu {

OpReference definition() {
  return {
      [](const Operands& operands) { return biased_reference(operands, "Gelu", {"A", "B"}, "C"); },
      {{"BiasGelu",
        [](double x, double bias, double) { return scalar_function("Gelu")(x + bias, 0, 0); }}}};
}

}  // namespace wgk::cases::com_microsoft_biasgelu
