#include "base/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <random>
#include <system_error>
#include <vector>

#include "base/fail.h"
#include "base/text.h"

namespace wgk {
namespace {

std::mutex environment_mutex;

std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace

std::string read_file(const fs::path& path, uint64_t max_bytes) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  if (error) fail<FileError>("cannot read {}: {}", path.string(), error.message());
  if (size > max_bytes) {
    fail<FileError>("{} has {}; the limit is {}", path.string(), bytes_text(size),
                    bytes_text(max_bytes));
  }
  std::string content(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(content.data(), static_cast<std::streamsize>(size))) {
    fail<FileError>("cannot read {}: {}", path.string(), errno_text());
  }
  return content;
}

std::optional<fs::path> path_within(const fs::path& folder, const fs::path& relative) {
  const fs::path root = fs::weakly_canonical(folder);  // It may have been removed since.
  std::vector<fs::path> allowed{root};
  // huggingface_hub links CACHE/KIND--*/snapshots/COMMIT/... to CACHE/KIND--*/blobs, and on to
  // CACHE/blobs.
  for (fs::path up = root.parent_path(); up.has_relative_path(); up = up.parent_path()) {
    const std::string repository = up.parent_path().filename().string();
    if (up.filename() == "snapshots" &&
        (repository.starts_with("kernels--") || repository.starts_with("models--"))) {
      allowed = {root, up.parent_path() / "blobs", up.parent_path().parent_path() / "blobs"};
    }
  }
  std::error_code error;
  // Not weakly_canonical, which leaves the link in "missing/../link" unresolved.
  const fs::path resolved = fs::canonical(root / relative, error);
  const fs::path file = error ? (root / relative).lexically_normal() : resolved;
  const auto holds_file = [&](const fs::path& each) {
    return std::ranges::mismatch(each, file).in1 == each.end();
  };
  if (std::ranges::none_of(allowed, holds_file)) return std::nullopt;
  return error ? root / relative : file;
}

fs::path temporary_sibling(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".wgk-{:08x}{:08x}.tmp", random(), random());
}

StagedFile::StagedFile(const fs::path& path, std::string_view content) {
  std::error_code error;
  path_ = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
  // Renaming over a device or a pipe would replace it rather than write to it.
  if (fs::exists(path, error) && !fs::is_regular_file(path, error)) {
    fail<FileError>("cannot write {}: it is not a regular file", path.string());
  }
  temporary_ = temporary_sibling(path_);
  std::ofstream file(temporary_, std::ios::binary);
  file.write(content.data(), static_cast<std::streamsize>(content.size()));
  file.close();
  if (!file) {
    const std::string reason = errno_text();
    fs::remove(temporary_, error);
    fail<FileError>("cannot write {}: {}", path.string(), reason);
  }
  const fs::file_status old = fs::status(path_, error);
  if (!error) fs::permissions(temporary_, old.permissions(), error);
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void StagedFile::commit() {
  std::error_code error;
  fs::rename(temporary_, path_, error);
  if (error) fail<FileError>("cannot write {}: {}", path_.string(), error.message());
}

std::optional<std::string> environment(const char* name) {
  const std::scoped_lock lock(environment_mutex);
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_environment(const char* name, const std::optional<std::string>& value) {
  const std::scoped_lock lock(environment_mutex);
#ifdef _WIN32
  _putenv_s(name, value.value_or("").c_str());
#else
  value ? setenv(name, value->c_str(), 1) : unsetenv(name);
#endif
}

fs::path user_cache_root() {
  if (const auto root = environment("XDG_CACHE_HOME")) return *root;
#ifdef _WIN32
  return environment("LOCALAPPDATA").value_or("");
#else
  const auto home = environment("HOME");
  return home ? fs::path(*home) / ".cache" : fs::path();
#endif
}

fs::path cache_folder() {
  if (const auto folder = environment("WGK_CACHE_DIR")) return *folder;
  const fs::path root = user_cache_root();
  return root.empty() ? root : root / "wgk";
}

}  // namespace wgk
