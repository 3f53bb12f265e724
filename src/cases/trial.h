// One case with its data on a device, ready to be checked and timed under any variant.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cases/case.h"
#include "cases/reference.h"
#include "runtime/kernel_state.h"
#include "store/profile.h"

namespace wgk::cases {

/// A case's own tunables apply too, under the setting's.
using store::Setting;

enum class Status : uint8_t {
  Passed,
  Failed,
  Skipped,
  Unjudged,     ///< It ran, but some output has neither expected data nor a reference.
  Unsupported,  ///< The case could not be read.
  Agreed,       ///< As Unjudged, and such outputs match those of the lowest-priority variant.
};

struct Outcome {
  Status status = Status::Passed;
  std::string variant;
  std::string detail;

  bool ran_without_fault() const {
    return status == Status::Passed || status == Status::Agreed || status == Status::Unjudged;
  }
};

inline constexpr uint64_t kEveryElement = std::numeric_limits<uint64_t>::max();
/// Enough to check a case that is too large for its reference to be computed in full.
inline constexpr uint64_t kSampledElements = 4096;

/// Unsupported or Skipped, if the case is not to be run on this device.
std::optional<Outcome> excuse(const Case& item, const DeviceInfo& device);

/// The case as a request under a setting.
plan::Request request_for(const Case& item, const package::Manifest& manifest,
                          const Setting& setting, bool constants);

/// The package's own choice, or one setting for each eligible variant. Starts compiling their
/// shaders, so calling this for many cases first has them compiled in parallel.
std::vector<Setting> prepare_settings(const Kernel& kernel, const Case& item, const Setting& base,
                                      bool all_variants, bool constants);

class Trial {
 public:
  /// With `constants`, the inputs that are usually constant are uploaded as such.
  Trial(const Device& device, Kernel kernel, const Case& item, bool constants);
  Trial(const Trial&) = delete;  // The reference points into the inputs.
  Trial& operator=(const Trial&) = delete;

  /// Runs once into poisoned buffers and judges each output. A refusal is a failure.
  Outcome check(const Setting& setting, uint64_t samples = kEveryElement);

  /// A call that writes the same outputs each time, so that repeats cannot overlap on the GPU.
  Call repeatable_call(const Setting& setting) const;

  /// What any kernel must move and compute for this case.
  double bytes() const;
  double flops() const;

  const HostTensors& inputs() const { return inputs_; }
  const std::optional<Reference>& reference() const { return reference_; }

 private:
  Call call(const Setting& setting) const;
  Results run_afresh(const Setting& setting);
  /// Moves the outputs that nothing can judge into `unjudged`.
  Outcome judge(const Results& results, uint64_t samples, HostTensors& unjudged) const;
  /// Empty if there is none to be found.
  std::string lowest_variant() const;
  void cross_check(const Setting& setting, const HostTensors& unjudged, Outcome& outcome);

  Kernel kernel_;
  const Case& case_;
  HostTensors inputs_;
  Tensors on_device_;
  std::optional<Reference> reference_;
  HostTensors lowest_outputs_;  // Of the lowest-priority variant, once they are needed.
};

}  // namespace wgk::cases
