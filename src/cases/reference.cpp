#include "cases/reference.h"

#include "base/fail.h"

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

ScalarFunction scalar_function(std::string_view name) {
  for (const auto& [op_id, op] : op_references()) {
    const auto found = op.functions.find(name);
    if (found != op.functions.end()) return found->second;
  }
  fail<RequestError>("no op's reference defines the function {}", name);
}

std::optional<Reference> make_reference(std::string_view op_id, const Operands& operands) {
  const auto found = op_references().find(op_id);
  if (found == op_references().end()) return std::nullopt;
  return found->second.make(operands);
}

}  // namespace wgk::cases
