// Where case files, the parts that they include and their arrays come from.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/json.h"
#include "package/source.h"

namespace wgk::cases {

class Files {
 public:
  /// Those of a package, whose source must outlive this.
  explicit Files(const package::Source& source);
  /// Those beside a case file that belongs to no package.
  explicit Files(const fs::path& folder);

  /// One of its own, or a shared part such as "common/unary.test.json".
  std::optional<std::string> find(const std::string& path) const;
  /// Throws PackageError if it is missing.
  std::string read(const std::string& path) const;
  /// A case file in the published form: each "$include" and "$for" is spelled out.
  Json document(const std::string& path) const;

 private:
  std::function<std::optional<std::string>(const std::string&)> read_own_;
  std::function<std::string(const std::string&)> label_;
};

/// The cases under `kernels/`, which the library leaves out. The build generates its definition.
std::span<const package::EmbeddedFile> bundled_case_files();

}  // namespace wgk::cases
