#include "cases/references/rotary.h"

namespace wgk::cases::ai_onnx_rotaryembedding {

OpReference definition() { return {rotary_reference}; }

}  // namespace wgk::cases::ai_onnx_rotaryembedding
