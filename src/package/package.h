// A loaded kernel package.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "package/lower.h"
#include "package/manifest.h"
#include "package/source.h"

namespace wgk::package {

/// The side file: what manifestSpec 2.1 cannot say. Other runtimes ignore it.
inline constexpr const char* kSideFile = "wgk.json";

/// Immutable, and safe to share between threads.
class Package {
 public:
  /// As local_source finds it.
  static std::shared_ptr<const Package> open(const std::string& name);

  /// Verifies a packed package, and lowers a source package.
  explicit Package(std::unique_ptr<Source> source);

  const Manifest& manifest() const { return manifest_; }
  /// The strict manifest and the side file, as they are published.
  const Lowered& documents() const { return documents_; }
  const Source& source() const { return *source_; }
  bool is_packed() const { return packed_; }

  /// Of all that decides what runs: the strict manifest, the side file and the templates. Packing
  /// keeps it, unless a template has to be renamed.
  std::string digest() const;

  /// Read on first use, so that planning without WGSL needs only the manifest.
  const lang::Template& shader(const Pass& pass) const;

 private:
  std::string read_part(const std::string& path) const;
  Json parse_part(const std::string& path);

  std::unique_ptr<Source> source_;
  bool packed_ = false;
  uint64_t json_bytes_ = 0;
  Lowered documents_;
  Manifest manifest_;
  mutable std::mutex shaders_mutex_;
  mutable std::map<std::string, lang::Template> shaders_;
  mutable uint64_t template_bytes_ = 0;
};

}  // namespace wgk::package
