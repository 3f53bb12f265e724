#include "hub/cache.h"

#include "hub/names.h"
#include "hub/settings.h"
#include "wgk/error.h"

namespace wgk::hub {

Cache::Cache(const std::string& kind, std::string repo)
    : root_(hub_cache_folder() / (kind + "--" + repo.replace(repo.find('/'), 1, "--"))) {}

std::optional<std::string> Cache::commit_of(const std::string& revision) const {
  if (is_commit(revision)) return revision;
  std::string commit = cached_content(root_ / "refs" / revision, 2 * kCommitDigits).value_or("");
  commit.erase(commit.find_last_not_of(" \r\n") + 1);
  return is_commit(commit) ? std::optional(commit) : std::nullopt;
}

void Cache::point(const std::string& revision, const std::string& commit) const {
  if (!is_commit(revision)) store_content(root_ / "refs" / revision, commit);
}

std::optional<std::string> cached_content(const fs::path& file, uint64_t max_bytes) {
  try {
    return read_file(file, max_bytes);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

void store_content(const fs::path& file, const std::string& content) {
  if (cached_content(file, content.size()) == content) return;
  fs::create_directories(file.parent_path());
  if (fs::is_symlink(file)) fs::remove(file);
  write_file(file, content);
}

}  // namespace wgk::hub
