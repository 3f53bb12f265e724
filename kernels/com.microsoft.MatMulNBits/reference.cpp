#include "cases/references/quantized.h"

namespace wgk::cases::com_microsoft_matmulnbits {

OpReference definition() { return {quantized_product_reference}; }

}  // namespace wgk::cases::com_microsoft_matmulnbits
