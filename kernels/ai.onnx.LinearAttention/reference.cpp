#include "cases/references/recurrences.h"

namespace wgk::cases::ai_onnx_linearattention {

OpReference definition() { return {linear_attention_reference}; }

}  // namespace wgk::cases::ai_onnx_linearattention
