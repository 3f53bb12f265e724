// Float64 references. Each gives one element at a time, straight from the op's definition, so that
// a large output can be checked at a sample of places.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/json.h"
#include "cases/host_tensor.h"

namespace wgk::cases {

/// The error that a result may have, relative to its magnitude: 32 roundings of f32.
inline constexpr double kSumError = 0x1p-19;

struct Expected {
  double value = 0;
  /// The sum of the sizes of the terms that went into it, which bounds its rounding error.
  /// 0 for an element that is only copied.
  double magnitude = 0;

  void add(double term) {
    value += term;
    magnitude += std::abs(term);
  }
};

using ExpectedAt = std::function<Expected(int64_t flat_index)>;

/// A boolean counts as 0 or 1.
int64_t integer_attribute(const Json& attributes, std::string_view name, int64_t fallback);

/// A call as a reference sees it. Its tensors must outlive the Reference.
struct Operands {
  const HostTensors& inputs;
  Json attributes;

  /// Throws RequestError if it is absent or has another rank than one that is stated.
  const HostTensor& input(std::string_view name, std::optional<size_t> rank = {}) const;
  const HostTensor* optional(std::string_view name) const;
  int64_t integer(std::string_view attribute, int64_t fallback) const {
    return integer_attribute(attributes, attribute, fallback);
  }
};

struct Reference {
  std::map<std::string, ExpectedAt, std::less<>> outputs;
  double flops = 0;
  /// Of the inputs, what no kernel has to read, such as the unused rows of a table.
  double unread_bytes = 0;
};

/// What an element-wise op does to one element. Arguments that it does not take are 0.
using ScalarFunction = double (*)(double, double, double);

/// What kernels/OP/reference.cpp gives, as `definition()` in a namespace named after its folder:
/// wgk::cases::ai_onnx_relu for ai.onnx.Relu.
struct OpReference {
  std::function<Reference(const Operands&)> make;
  /// For the references of ops that have them fused in, by the names that shaders use.
  std::map<std::string, ScalarFunction, std::less<>> functions;
};

/// By op id. The build generates its definition from the folders that it finds.
const std::map<std::string_view, OpReference>& op_references();

/// From whichever op defines it. Throws RequestError if none does.
ScalarFunction scalar_function(std::string_view name);

/// Nothing if wgk has no reference for the op.
std::optional<Reference> make_reference(std::string_view op_id, const Operands& operands);

/// Element `index` of a tensor, for the references' signed arithmetic.
inline double at(const HostTensor& tensor, int64_t index) {
  return tensor[static_cast<uint64_t>(index)];
}

}  // namespace wgk::cases
