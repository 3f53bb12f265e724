// Whole-file reads, atomic writes, and where the user's files live.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace wgk {

namespace fs = std::filesystem;

/// Throws FileError, also for a file larger than `max_bytes`.
std::string read_file(const fs::path& path,
                      uint64_t max_bytes = std::numeric_limits<uint64_t>::max());

/// New content that waits beside its destination, so that a reader sees the old file or the new
/// one, whole, and several files can be replaced only once all of them are written.
class StagedFile {
 public:
  StagedFile(const fs::path& path, std::string_view content);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void commit();

 private:
  fs::path path_;
  fs::path temporary_;
};

inline void write_file(const fs::path& path, std::string_view content) {
  StagedFile(path, content).commit();
}

/// `folder / relative` with every link resolved, unless that leads outside the folder. From a
/// snapshot in the Hub's cache, a link may lead to that cache's blobs. The file need not exist.
std::optional<fs::path> path_within(const fs::path& folder, const fs::path& relative);

/// A name beside `path` that no other thread or process will choose.
fs::path temporary_sibling(const fs::path& path);

/// An environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

/// Sets or unsets one. Unlike setenv, this is safe while other threads call `environment`.
void set_environment(const char* name, const std::optional<std::string>& value);

/// The platform's cache folder for this user. Empty if the user has no home.
fs::path user_cache_root();

/// Where wgk keeps what it can make again: $WGK_CACHE_DIR, else `wgk` in the user's cache folder.
fs::path cache_folder();

}  // namespace wgk
