#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_bitwisexor {

OpReference definition() { return integer_op({wrapping<std::bit_xor<>>}); }

}  // namespace wgk::cases::ai_onnx_bitwisexor
