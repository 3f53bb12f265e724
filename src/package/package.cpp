#include "package/package.h"

#include <algorithm>

#include "base/fail.h"
#include "base/sha256.h"
#include "base/text.h"
#include "package/metadata.h"

namespace wgk::package {
namespace {

constexpr size_t kMaxValuesInFile = 1 << 20;
constexpr uint64_t kMaxTemplateBytes = 8 << 20;

/// One file has any number of names, as "a" and "./a", so it is the sum that must be limited.
void count_file(const std::string& content, uint64_t& sum, uint64_t limit, std::string_view what) {
  constexpr size_t kLeastBytes = 1024;  // Stands for the cost of opening a file.
  sum += std::max(content.size(), kLeastBytes);
  if (sum > limit) {
    fail<PackageError>("the package's {} exceed the limit of {} in all", what, bytes_text(limit));
  }
}

}  // namespace

std::shared_ptr<const Package> Package::open(const std::string& name) {
  auto source = local_source(name);
  if (!source) {
    fail<PackageError>("{} is neither a folder with a manifest.json nor a bundled op",
                       json_quote(name));
  }
  return std::make_shared<Package>(std::move(source));
}

Package::Package(std::unique_ptr<Source> source) : source_(std::move(source)) {
  if (const auto text = source_->read(kMetadataFile)) {
    packed_ = true;
    Metadata metadata =
        Metadata::read(Json::parse(*text, source_->label(kMetadataFile), kMaxValuesInFile));
    // Without its side file a package would lose its checks, so a listed one must be there.
    const bool has_side_file = metadata.digests.contains(kSideFile);
    source_ = verified_source(std::move(source_), std::move(metadata));
    if (has_side_file) read_part(kSideFile);
    documents_.manifest = parse_part("manifest.json");
  } else {
    documents_ = lower(parse_part("manifest.json"),
                       [this](const std::string& path) { return parse_part(path); });
  }
  if (documents_.side_file.members().empty() && source_->read(kSideFile)) {
    documents_.side_file = parse_part(kSideFile);
  }
  manifest_ = Manifest::read(documents_.manifest, documents_.side_file);
}

std::string Package::digest() const {
  std::map<std::string, std::string> texts;
  for (const Variant& variant : manifest_.variants) {
    for (const Pass* pass : variant.passes()) texts.try_emplace(pass->shader, shader(*pass).text());
  }
  std::string all = documents_.manifest.dump_line() + documents_.side_file.dump_line();
  for (const auto& [name, text] : texts) all += sha256_hex(text);
  return sha256_hex(all);
}

std::string Package::read_part(const std::string& path) const {
  auto content = source_->read(path);
  if (!content && !packed_) content = common_part(path);
  if (!content) fail<PackageError>("{} is missing", source_->label(path));
  return std::move(*content);
}

Json Package::parse_part(const std::string& path) {
  const std::string text = read_part(path);
  count_file(text, json_bytes_, kMaxFileBytes, "JSON files");
  return Json::parse(text, path.starts_with("common/") ? path : source_->label(path),
                     kMaxValuesInFile);
}

const lang::Template& Package::shader(const Pass& pass) const {
  const std::scoped_lock lock(shaders_mutex_);
  const auto found = shaders_.find(pass.shader);
  if (found != shaders_.end()) return found->second;
  try {
    read_part(pass.shader);
  } catch (const Error& error) {
    pass.where.fail(error.what());
  }
  uint64_t bytes = template_bytes_;  // A template that fails is not kept, and so not counted.
  lang::Template loaded = lang::Template::load(pass.shader, [&](const std::string& path) {
    std::string text = read_part(path);
    count_file(text, bytes, kMaxTemplateBytes, "templates");
    return text;
  });
  template_bytes_ = bytes;
  return shaders_.emplace(pass.shader, std::move(loaded)).first->second;
}

}  // namespace wgk::package
