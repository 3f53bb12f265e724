#include "cases/reference.h"

#include "base/fail.h"
#include "cases/references/elementwise.h"

namespace wgk::cases {

const HostTensor* Operands::optional(std::string_view name) const {
  const auto found = inputs.find(name);
  return found == inputs.end() ? nullptr : &found->second;
}

const HostTensor& Operands::input(std::string_view name, std::optional<size_t> rank) const {
  const HostTensor* tensor = optional(name);
  if (tensor == nullptr || (rank && tensor->shape.size() != *rank)) {
    fail<RequestError>("the reference needs the input {}, with the op's usual rank", name);
  }
  return *tensor;
}

int64_t integer_attribute(const Json& attributes, std::string_view name, int64_t fallback) {
  const Json* value = attributes.find(name);
  if (value == nullptr) return fallback;
  return value->is_number() ? value->integer() : static_cast<int64_t>(value->boolean());
}

std::optional<Reference> make_reference(std::string_view op_id, const Operands& operands) {
  static const std::map<std::string_view, Reference (*)(const Operands&)> references{
      {"ai.onnx.AveragePool", average_pool},
      {"ai.onnx.Gemm", gemm},
      {"ai.onnx.GlobalAveragePool", global_average_pool},
      {"ai.onnx.LpPool", lp_pool},
      {"ai.onnx.MaxPool", max_pool},
      {"com.microsoft.FusedConv", fused_conv},
      {"ai.onnx.RotaryEmbedding", rotary_embedding},
      {"com.microsoft.VarlenCausalConvWithState", varlen_causal_conv},
      {"wgk.ExpandDepthwise", expand_depthwise},
  };
  const auto found = references.find(op_id);
  if (found == references.end()) return elementwise_reference(op_id, operands);
  return found->second(operands);
}

}  // namespace wgk::cases
