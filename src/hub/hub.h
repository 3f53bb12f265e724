// Packages and model files on the Hugging Face Hub, kept in the cache that huggingface_hub uses.
#pragma once

#include <optional>
#include <string>

#include "base/files.h"
#include "wgk/error.h"

namespace wgk::hub {

struct HubId {
  std::string owner;
  std::string name;
  std::string revision;  ///< A branch, a reference such as refs/pr/1, or a commit.

  /// OWNER/NAME, then optionally @ and a version or a revision. The default is version 1.
  static std::optional<HubId> parse(const std::string& text);
  std::string text() const { return owner + "/" + name + "@" + revision; }
};

struct Fetched {
  fs::path folder;  ///< With every file that its metadata.json lists, verified.
  std::string commit;
  /// Set if the Hub would not say where the branch is now, so that the cached copy was taken.
  std::string stale_because;
};

/// Downloads what the cache lacks of a package. A commit that is cached needs no connection.
Fetched fetch(const HubId& id);

struct ModelFileId {
  std::string repo;  ///< OWNER/NAME
  std::string revision;
  std::string path;  ///< In the repository, with forward slashes.

  /// OWNER/NAME/PATH, then optionally @ and a revision. The default is main.
  static std::optional<ModelFileId> parse(const std::string& text);
  std::string text() const { return repo + "/" + path + "@" + revision; }
};

/// The Hub says that the repository has no such file, or said so before and cannot be asked now.
/// Offline, the cached files of a repository are taken for all of it.
class NoSuchFile : public FileError {
 public:
  NoSuchFile(const std::string& message, std::string at_commit)
      : FileError(message), commit(std::move(at_commit)) {}
  std::string commit;  ///< As the Hub gave it, or empty.
};

struct FetchedFile {
  fs::path file;  ///< In the commit's snapshot. It may be a link to one of the cache's blobs.
  std::string commit;
  std::string stale_because;  ///< As in Fetched.
};

/// The same for one file of a model repository. An empty revision means main. Throws FileError,
/// also for a path that is absolute or has a part "." or "..".
FetchedFile fetch_model_file(const std::string& repo, const std::string& revision,
                             const std::string& path);

}  // namespace wgk::hub
