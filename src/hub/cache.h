// One repository's folder in huggingface_hub's cache:
//
//   KIND--OWNER--NAME/refs/REVISION           the commit that a branch was last seen at
//                     snapshots/COMMIT/PATH   a file, or a link to a blob
//                     blobs/ETAG              content that commits share
//                     .no_exist/COMMIT/PATH   an empty file for one that the commit lacks
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/files.h"

namespace wgk::hub {

/// Its arguments must have passed the checks of names.h.
class Cache {
 public:
  /// `kind` is "models" or "kernels".
  Cache(const std::string& kind, std::string repo);

  fs::path snapshot(const std::string& commit) const { return root_ / "snapshots" / commit; }
  fs::path absences(const std::string& commit) const { return root_ / ".no_exist" / commit; }
  fs::path blob(const std::string& etag) const { return root_ / "blobs" / etag; }

  std::optional<std::string> commit_of(const std::string& revision) const;
  void point(const std::string& revision, const std::string& commit) const;

 private:
  fs::path root_;
};

/// Nothing if the file is missing, unreadable or larger.
std::optional<std::string> cached_content(const fs::path& file, uint64_t max_bytes);

/// Atomically, and never through a link.
void store_content(const fs::path& file, const std::string& content);

}  // namespace wgk::hub
