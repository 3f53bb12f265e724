#include "cases/references/elementwise.h"

namespace wgk::cases::ai_onnx_bitwiseand {

OpReference definition() { return integer_op({wrapping<std::bit_and<>>}); }

}  // namespace wgk::cases::ai_onnx_bitwiseand
