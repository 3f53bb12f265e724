#include "package/source.h"

#include <algorithm>

#include "base/fail.h"
#include "package/metadata.h"

namespace wgk::package {
namespace {

std::optional<std::string> embedded(std::string_view path) {
  const auto files = embedded_files();
  const auto found = std::ranges::find(files, path, &EmbeddedFile::path);
  if (found == files.end()) return std::nullopt;
  return std::string(found->content);
}

/// The functions that a function.wgsl offers to chains, with their numbers of parameters: those
/// whose names start with a capital, less the twins that chain-steps.wgsl.jinja picks itself.
std::vector<std::pair<std::string_view, ptrdiff_t>> functions_in(std::string_view wgsl) {
  constexpr std::string_view kKeyword = "fn ";
  std::vector<std::pair<std::string_view, ptrdiff_t>> functions;
  for (size_t at = 0; (at = wgsl.find(kKeyword, at)) != std::string_view::npos;) {
    const bool starts_line = at == 0 || wgsl[at - 1] == '\n';
    at += kKeyword.size();
    const std::string_view head = wgsl.substr(at, wgsl.find(')', at) - at);
    if (!starts_line || head.empty() || head[0] < 'A' || head[0] > 'Z') continue;
    const std::string_view name = head.substr(0, head.find('('));
    if (name.ends_with("ByNumbers") || name.find("With") != std::string_view::npos) continue;
    functions.emplace_back(name, std::ranges::count(head, ':'));
  }
  return functions;
}

/// A template that sets `arities` to every bundled scalar function's number of parameters, and
/// `definitions` to the files that define any of `called.names`.
std::string function_table() {
  std::string arities;
  std::string definitions;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.ends_with("/function.wgsl")) continue;
    std::string condition = "false";
    for (const auto& [name, arity] : functions_in(file.content)) {
      arities += fmt::format("{}\"{}\": {}", arities.empty() ? "" : ", ", name, arity);
      condition += fmt::format(" or \"{}\" in called.names", name);
    }
    definitions += fmt::format("{{% if {} %}}\n{}\n{{% endif %}}\n", condition, file.content);
  }
  return fmt::format("{{% set arities = {{{}}} %}}\n{{% set definitions %}}\n{}{{% endset %}}\n",
                     arities, definitions);
}

class FolderSource : public Source {
 public:
  explicit FolderSource(const fs::path& folder) : given_(folder), root_(fs::canonical(folder)) {}

  std::optional<std::string> read(const std::string& path) const override {
    const std::optional<fs::path> file = path_within(root_, path);
    if (!file) fail<PackageError>("{} leads outside the package's folder", label(path));
    std::error_code ignored;
    if (!fs::is_regular_file(*file, ignored)) return std::nullopt;
    const bool cases = path == "test.json" || path == "bench.json" || path.ends_with(".npy");
    return read_file(*file, cases ? kMaxCaseFileBytes : kMaxFileBytes);
  }

  std::string label(const std::string& path) const override { return (given_ / path).string(); }
  fs::path folder() const override { return root_; }

 private:
  fs::path given_;
  fs::path root_;
};

class BundledSource : public Source {
 public:
  explicit BundledSource(std::string_view op_id) : op_id_(op_id) {}
  std::optional<std::string> read(const std::string& path) const override {
    return embedded(label(path));
  }
  std::string label(const std::string& path) const override { return op_id_ + "/" + path; }

 private:
  std::string op_id_;
};

}  // namespace

std::unique_ptr<Source> folder_source(const fs::path& folder) {
  return std::make_unique<FolderSource>(folder);
}

std::unique_ptr<Source> bundled_source(std::string_view op_id) {
  const auto ops = bundled_ops();
  if (std::ranges::find(ops, op_id) == ops.end()) return nullptr;
  return std::make_unique<BundledSource>(op_id);
}

std::unique_ptr<Source> local_source(const std::string& name) {
  if (auto source = bundled_source(name)) return source;
  std::error_code ignored;
  for (const fs::path& folder : {fs::path(name), fs::path(name) / kPackedFolder}) {
    if (!name.empty() && fs::exists(folder / "manifest.json", ignored)) {
      return folder_source(folder);
    }
  }
  return nullptr;
}

std::vector<std::string> bundled_ops() {
  constexpr std::string_view kManifest = "/manifest.json";
  std::vector<std::string> ops;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.ends_with(kManifest)) {
      ops.emplace_back(file.path.substr(0, file.path.size() - kManifest.size()));
    }
  }
  return ops;
}

std::optional<std::string> common_part(std::string_view path) {
  if (path == "common/chain-functions.wgsl.jinja") return function_table();
  return path.starts_with("common/") ? embedded(path) : std::nullopt;
}

}  // namespace wgk::package
