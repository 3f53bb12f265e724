#include "cases/files.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "package/lower.h"

namespace wgk::cases {
namespace {

std::optional<std::string> bundled_case_file(std::string_view path) {
  const auto files = bundled_case_files();
  const auto found = std::ranges::find(files, path, &package::EmbeddedFile::path);
  if (found == files.end()) return std::nullopt;
  return std::string(found->content);
}

bool has_source_form(const Json& node) {
  if (node.key() == "$include" || node.key() == "$for" || node.key() == "$defs") return true;
  if (!node.is_list() && !node.is_object()) return false;
  return std::ranges::any_of(node.is_list() ? node.items() : node.members(), has_source_form);
}

/// A "$for" among the cases has become a list of them.
void flatten_into(Json& cases, Json item) {
  if (!item.is_list()) {
    cases.push(std::move(item));
    return;
  }
  for (Json& inner : item.children()) flatten_into(cases, std::move(inner));
}

}  // namespace

Files::Files(const package::Source& source)
    : read_own_([&source](const std::string& path) {
        auto content = source.read(path);
        // A bundled package's label for a file is its path in kernels/.
        if (!content && source.folder().empty()) content = bundled_case_file(source.label(path));
        return content;
      }),
      label_([&source](const std::string& path) { return source.label(path); }) {}

Files::Files(const fs::path& folder)
    : read_own_([folder](const std::string& path) -> std::optional<std::string> {
        if (path.starts_with("common/") && !fs::exists(folder / path)) return std::nullopt;
        if (path.ends_with(".npy")) return read_file(folder / path);
        return read_file(folder / path, package::kMaxCaseFileBytes);
      }),
      label_([folder](const std::string& path) { return (folder / path).string(); }) {}

std::optional<std::string> Files::find(const std::string& path) const {
  auto content = read_own_(path);
  if (!content && path.starts_with("common/")) content = bundled_case_file(path);
  return content;
}

std::string Files::read(const std::string& path) const {
  auto content = find(path);
  if (!content) fail<PackageError>("{} is missing", label_(path));
  return std::move(*content);
}

Json Files::document(const std::string& path) const {
  Json source = Json::parse(read(path), label_(path));
  // Published files reach sizes that the limits on lowering do not allow, and need none.
  if (!source.is_object() || !has_source_form(source)) return source;

  uint64_t included_bytes = 0;  // One file has any number of names, so the sum is what counts.
  const auto parse_part = [&](const std::string& part) {
    constexpr size_t kLeastBytes = 1024;  // Stands for the cost of opening a file.
    constexpr size_t kMaxValues = 1 << 20;
    const std::string text = read(part);
    included_bytes += std::max(text.size(), kLeastBytes);
    if (included_bytes > package::kMaxFileBytes) {
      fail<PackageError>("the included files exceed the limit of {} in all",
                         bytes_text(package::kMaxFileBytes));
    }
    return Json::parse(text, part.starts_with("common/") ? part : label_(part), kMaxValues);
  };
  Json plain = package::lower(source, parse_part).manifest;
  if (Json* cases = plain.find("cases"); cases != nullptr && cases->is_list()) {
    for (Json& item : std::exchange(cases->children(), {})) flatten_into(*cases, std::move(item));
  }
  return plain;
}

}  // namespace wgk::cases
