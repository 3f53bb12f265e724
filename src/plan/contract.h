// The first half of planning: checking a request against the op's contract, and settling the
// outputs. No variant is looked at yet.
#pragma once

#include "plan/frame.h"
#include "plan/plan.h"

namespace wgk::plan {

/// A request with its outputs settled, and the top-level scope that it gives.
class Contract {
 public:
  /// Throws RequestError with the rule and the values. The guards are left to the caller.
  Contract(const package::Manifest& manifest, const Builtins& device, const Request& request);
  Contract(const Contract&) = delete;
  Contract& operator=(const Contract&) = delete;

  bool meets_guards() const;
  /// Throws RequestError for the first guard, or rank of an output, that is not met.
  void enforce() const;

  const Frame& scope() const { return scope_; }
  /// By port; unset for an optional tensor that is absent.
  const std::vector<std::optional<TensorLayout>>& tensors() const { return tensors_; }
  std::vector<ContentCheck> content_checks() const;

  /// The built-ins as a variant sees them: its own tunables, and itself.
  Builtins builtins_for(const package::Variant& variant) const;

 private:
  lang::Value attributes() const;
  lang::Value args() const;
  lang::Value tunables(const lang::Object& variant_defaults) const;
  TensorLayout typed(size_t index, DType dtype);
  DType output_dtype(size_t index) const;
  void settle_inputs();
  /// All but their shapes, so that no guard is blamed for what the caller asked of an output.
  void settle_outputs();
  void compute_output_shapes();
  void publish_tensors();
  void check_ranks(bool inputs) const;
  void check_guards(bool skip_errors) const;

  const package::Manifest& manifest_;
  const Request& request_;
  lang::Budget budget_;
  Builtins builtins_;
  Frame scope_;
  std::vector<std::optional<TensorLayout>> tensors_;
  std::vector<DType> logical_;  // By port: int64 where its storage type was given instead.
};

}  // namespace wgk::plan
