#include "cases/references/recurrences.h"

namespace wgk::cases::ai_onnx_causalconvwithstate {

OpReference definition() { return {causal_conv_reference}; }

}  // namespace wgk::cases::ai_onnx_causalconvwithstate
