#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_bitwiseor {

OpReference definition() { return integer_op({wrapping<std::bit_or<>>}); }

}  // namespace wgk::cases::ai_onnx_bitwiseor
