// Choosing among a manifest's variants.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "plan/contract.h"

namespace wgk::plan {

class Selector {
 public:
  Selector(const package::Manifest& manifest, const DeviceInfo& device);

  /// `forced` is a variant's id, or empty. Throws RequestError with each variant's reason.
  const package::Variant& select(const Contract& contract, const std::string& forced) const;

  /// The same, with null for a refusal.
  const package::Variant* choose(const Contract& contract, const std::string& forced) const;
  /// From now on, only a request that forces it gets a variant that needs this feature.
  void avoid(std::string_view feature);
  /// A verdict on every variant, in order of priority.
  std::vector<Verdict> judge(const Contract& contract, const std::string& forced) const;

 private:
  enum class Standing : uint8_t { Rejected, Demoted, Eligible };

  // Each sets `reason`, if it is not null, unless it finds nothing against the variant.
  Standing standing(size_t index, const Contract& contract, std::string* reason) const;
  bool is_superseded(size_t index, const Contract& contract, std::string* reason) const;

  const package::Manifest& manifest_;
  std::vector<std::string> unfit_;          // By variant: why this device can never run it.
  std::vector<std::atomic<bool>> avoided_;  // By variant.
};

}  // namespace wgk::plan
