// Packages on the Hugging Face Hub, kept in the cache that huggingface_hub uses.
#pragma once

#include <optional>
#include <string>

#include "base/files.h"

namespace wgk::hub {

struct HubId {
  std::string owner;
  std::string name;
  std::string revision;  ///< A branch or a commit.

  /// OWNER/NAME, then optionally @ and a version, a branch or a commit. The default is version 1.
  static std::optional<HubId> parse(const std::string& text);
  std::string text() const { return owner + "/" + name + "@" + revision; }
};

struct Fetched {
  fs::path folder;  ///< With every file that its metadata.json lists, verified.
  std::string commit;
  /// Set if the Hub could not say where the branch is now, so that the cached copy was taken.
  std::string stale_because;
};

/// Downloads what the cache lacks. A commit that is cached needs no connection.
Fetched fetch(const HubId& id);

}  // namespace wgk::hub
