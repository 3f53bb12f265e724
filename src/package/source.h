// Where a package's files come from.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace wgk::package {

/// Published case files reach a few megabytes.
inline constexpr uint64_t kMaxCaseFileBytes = 64 << 20;
inline constexpr uint64_t kMaxFileBytes = 16 << 20;

class Source {
 public:
  virtual ~Source() = default;

  /// A file by its path from the package root, or nothing if it is not there.
  virtual std::optional<std::string> read(const std::string& path) const = 0;
  /// How to call that file in a message.
  virtual std::string label(const std::string& path) const = 0;
  /// Empty unless the files are on disk.
  virtual fs::path folder() const { return {}; }
};

/// Reads nothing outside `folder`, by path or by link, but for the blobs that a snapshot in the
/// Hub's cache links to.
std::unique_ptr<Source> folder_source(const fs::path& folder);

/// A folder of `kernels/`, as embedded at build time. Null if there is no such op.
std::unique_ptr<Source> bundled_source(std::string_view op_id);
std::vector<std::string> bundled_ops();

/// By a bundled op's id or a folder: a source package, a packed one, or a repository that has one
/// in build/webgpu. Null if there is none.
std::unique_ptr<Source> local_source(const std::string& name);

/// A shared part such as "common/packs.wgsl.jinja", which every source package may include.
std::optional<std::string> common_part(std::string_view path);

struct EmbeddedFile {
  std::string_view path;
  std::string_view content;
};

/// All of `kernels/`, sorted by path. The build generates its definition.
std::span<const EmbeddedFile> embedded_files();

}  // namespace wgk::package
