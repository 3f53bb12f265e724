// Request + device description -> Plan. No GPU is involved, so any device's choices can be tested
// on any machine.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "package/package.h"
#include "plan/expand.h"
#include "plan/select.h"
#include "plan/shader_cache.h"

namespace wgk::plan {

/// For one package on one device. Any thread may use it. Every error names the op.
class Planner {
 public:
  Planner(std::shared_ptr<const package::Package> package, DeviceInfo device);
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;

  Plan plan(const Request& request);
  /// Nothing if a guard refuses the request.
  std::optional<Plan> plan_if_served(const Request& request);
  /// Throws RequestError only if the request is refused whatever its unknown sizes are.
  Outline outline(const Request& request) const;
  /// Only settles the tensors, and checks no guard.
  std::vector<std::optional<TensorLayout>> tensors(const Request& request) const {
    return Contract(manifest(), builtins_, request).tensors();
  }
  void avoid(std::string_view feature) { selector_.avoid(feature); }

  /// Reads no template.
  Plan plan_without_wgsl(const Request& request) const;
  std::vector<Verdict> judge(const Request& request) const;

  /// The "file:line" of the template text behind a place in one dispatch's WGSL.
  std::optional<std::string> origin(const Request& request, size_t dispatch, uint32_t line,
                                    uint32_t column) const;

  const package::Package& package() const { return *package_; }
  const package::Manifest& manifest() const { return package_->manifest(); }
  const DeviceInfo& device() const { return device_; }
  uint64_t renders() const { return shaders_.renders(); }

 private:
  ShaderFor cached_shaders();
  Plan plan_with(const Request& request, const ShaderFor& shader_for) const;

  std::shared_ptr<const package::Package> package_;
  DeviceInfo device_;
  Builtins builtins_;
  Selector selector_;
  ShaderCache shaders_;
};

}  // namespace wgk::plan
