#include "cases/references/elementwise.h"

namespace wgk::cases::com_microsoft_gelu {

OpReference definition() {
  return unary_op("ErfGelu",
                  [](double x, double, double) { return scalar_function("Gelu")(x, 0, 0); },
                  {.input = "X", .output = "Y"});
}

}  // namespace wgk::cases::com_microsoft_gelu
