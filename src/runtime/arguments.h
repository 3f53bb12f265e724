// A call's tensors, sorted by port and checked against each other.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"
#include "runtime/state.h"

namespace wgk::runtime {

/// Appends to a cache key.
void add_values(std::string& key, const Values& values);
void add_shape(std::string& key, const Shape& shape);

class Arguments {
 public:
  /// Refuses an unknown or repeated name, a tensor of another device, a constant as an output, and
  /// an overlap that the op does not allow.
  Arguments(const package::Manifest& manifest, const DeviceState& device, const Call& call);

  /// The tensor that the caller gave for a port, or null.
  const Tensor* tensor(size_t port) const { return ports_[port].tensor; }
  /// Whether this output is the same tensor as its `mayShare` input.
  bool is_shared(size_t port) const { return ports_[port].shared; }

  /// Refuses a plan that writes to a constant input.
  void check_writes(const plan::Plan& plan) const;

  /// Equal for two calls exactly if `request` is.
  std::string key() const;
  plan::Request request() const;

 private:
  struct Given {
    const Tensor* tensor = nullptr;
    const Output* output = nullptr;
    bool shared = false;
  };

  void take(size_t port, const Tensor& tensor, const DeviceState& device);
  void check_writable(size_t port);

  const package::Manifest& manifest_;
  const Call& call_;
  std::vector<Given> ports_;
};

}  // namespace wgk::runtime
