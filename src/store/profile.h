// What `wgk tune` found best for one package on one adapter and driver.
//
// Each tuned call is a file of its own, so processes that tune at once need no lock, and a damaged
// file costs one entry.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "package/package.h"
#include "runtime/tuning.h"
#include "wgk/device_options.h"

namespace wgk::store {

/// What to run a call with, over the package's own choice.
struct Setting {
  std::string variant;
  Values tunables;
};

/// $WGK_PROFILE_DIR, else `wgk/profiles` in the user's data folder. Empty if they have no home.
fs::path default_profile_root();

/// The folder that a device with these options reads.
fs::path profile_root(const DeviceOptions& options);

/// From the profiles in that folder.
runtime::FindTuning stored_tunings(const DeviceOptions& options);

/// The entries as they were when it was opened. The package must outlive it.
class Profile {
 public:
  /// Never throws: what cannot be read is left out. An empty `root` gives an empty profile.
  Profile(fs::path root, const package::Package& package, DeviceInfo device);

  bool empty() const { return settings_.empty(); }
  size_t size() const { return settings_.size(); }
  fs::path folder() const;

  /// Null if there is no entry, or the request forces a variant or a tunable itself.
  const Setting* find(const plan::Request& request) const;
  /// The request with its entry applied, if it has one.
  std::optional<plan::Request> tuned(const plan::Request& request) const;

  /// Stores an entry, with `evidence` for people to read. With no setting, removes the entry.
  void save(const plan::Request& request, const std::optional<Setting>& setting,
            const Json& evidence) const;

 private:
  fs::path op_folder() const;
  Json identity() const;

  fs::path root_;
  const package::Package& package_;
  DeviceInfo device_;
  std::unordered_map<std::string, Setting> settings_;  // By the call, as one line of JSON.
};

}  // namespace wgk::store
