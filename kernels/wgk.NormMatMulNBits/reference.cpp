#include "cases/references/quantized.h"

namespace wgk::cases::wgk_normmatmulnbits {

OpReference definition() { return {quantized_product_reference}; }

}  // namespace wgk::cases::wgk_normmatmulnbits
