// Rendered WGSL, cached on the values that a template really reads. A template that takes its
// token count from a uniform is therefore not rendered again for a new length.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/lru.h"
#include "package/package.h"
#include "plan/frame.h"
#include "plan/plan.h"

namespace wgk::plan {

/// What a pass's template sees: the pass's scope, and `env`. Made only to render, which is rare.
class TemplateScope : public lang::Scope {
 public:
  TemplateScope(const Frame& frame, const std::string& declarations);
  const lang::Value* find(const lang::Name& name) const override;

 protected:
  /// Whether this is the device, which is the same for all plans, or `env`.
  bool is_device_or_env(const lang::Value* value) const;

 private:
  const Frame& frame_;
  lang::Value env_;
};

/// Several threads may render at once.
class ShaderCache {
 public:
  ShaderCache(const package::Package& package, const DeviceInfo& device)
      : package_(package), device_(device) {}

  /// `declarations` is what the template gets as env.wgsl.resourceDeclarations.
  std::shared_ptr<const Shader> get(const package::Pass& pass, const Frame& scope,
                                    const std::string& declarations);

  uint64_t renders() const { return renders_; }

 private:
  using Names = std::vector<lang::Name>;
  static constexpr size_t kCapacity = 1024;

  /// Adds to the pass's names, and gives them all.
  std::shared_ptr<const Names> names_with(const package::Pass& pass, const Names& more);
  std::shared_ptr<const Shader> render(const package::Pass& pass, const lang::Scope& scope);
  void check_enables(const package::Pass& pass, std::string_view wgsl) const;

  const package::Package& package_;
  const DeviceInfo& device_;
  std::atomic<uint64_t> renders_ = 0;
  std::mutex mutex_;  // For the members below.
  // For each pass, every name that any render of it has read. Their values make the key.
  std::unordered_map<const package::Pass*, std::shared_ptr<const Names>> names_read_;
  Lru<std::shared_ptr<const Shader>> by_values_{kCapacity};
  Lru<std::shared_ptr<const Shader>> by_digest_{kCapacity};  // Equal texts are held once.
};

}  // namespace wgk::plan
