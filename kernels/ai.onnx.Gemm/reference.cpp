#include "cases/references/product.h"

namespace wgk::cases::ai_onnx_gemm {

OpReference definition() { return {product_reference}; }

}  // namespace wgk::cases::ai_onnx_gemm
