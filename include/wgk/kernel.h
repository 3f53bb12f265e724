#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "wgk/tensor.h"
#include "wgk/value.h"

namespace wgk {

namespace runtime {
class KernelState;
}

using Tensors = std::vector<Named<Tensor>>;

/// What the caller says about an output. Required outputs need no mention.
struct Output {
  /// Asks for an optional output.
  Output(const char* output) : name(output) {}
  Output(std::string output) : name(std::move(output)) {}
  /// Has the result written into this tensor.
  Output(std::string output, Tensor into) : name(std::move(output)), tensor(std::move(into)) {}
  /// For ops that leave an output's dtype or shape to the caller.
  Output(std::string output, std::optional<DType> type, std::optional<Shape> dimensions)
      : name(std::move(output)), dtype(type), shape(std::move(dimensions)) {}

  std::string name;
  Tensor tensor;
  std::optional<DType> dtype;
  std::optional<Shape> shape;
};

struct Call {
  Tensors inputs;
  Values attributes;
  std::vector<Output> outputs;
  Values args;          ///< Host scalars, such as TopK's k.
  Values tunables;      ///< Overrides the package's defaults.
  std::string variant;  ///< Forces this variant, which must be eligible.
};

/// The outputs of a call, in the manifest's order.
class Results {
 public:
  /// Throws RequestError with the names that there are.
  Tensor operator[](std::string_view name) const;
  Tensors::const_iterator begin() const { return tensors_.begin(); }
  Tensors::const_iterator end() const { return tensors_.end(); }
  size_t size() const { return tensors_.size(); }

  /// The id of the variant that served the call. Empty for a model's run.
  const std::string& variant() const { return *variant_; }

 private:
  friend class runtime::KernelState;
  friend struct runtime::Access;
  Tensors tensors_;
  std::shared_ptr<const std::string> variant_;
};

/// A package on a device. Calls return as soon as they are queued, and may come from any thread.
class Kernel {
 public:
  Results operator()(Tensors inputs, Values attributes = {},
                     std::vector<Output> outputs = {}) const;
  Results run(const Call& call) const;

  /// Such as "ai.onnx.RotaryEmbedding".
  std::string op_id() const;

 private:
  friend struct runtime::Access;
  Kernel() = default;
  std::shared_ptr<runtime::KernelState> state_;
};

}  // namespace wgk
