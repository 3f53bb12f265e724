#include "toolchain/pack.h"

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/sha256.h"
#include "base/text.h"
#include "cases/files.h"
#include "cases/npy.h"
#include "graph/rules.h"
#include "package/metadata.h"
#include "toolchain/card.h"

namespace wgk::toolchain {
namespace {

using package::kMetadataFile;

/// The contents of build/webgpu.
class Build {
 public:
  Build(const package::Package& package, const Release& release)
      : package_(package), case_files_(package.source()) {
    Json variants = add_templates();
    Json manifest = package.documents().manifest;
    for (Json& variant : manifest.find("variants")->children()) rename_shaders(variant);
    add("manifest.json", manifest.dump());
    const Json& side_file = package.documents().side_file;
    if (!side_file.members().empty()) add(package::kSideFile, side_file.dump());
    if (const auto rules = graph::Rules::document(package.source())) {
      add(graph::kRulesFile, rules->dump());
    }
    for (const char* name : {"test.json", "bench.json"}) add_cases(name);
    add(kMetadataFile, metadata(release, std::move(variants)).dump());
  }

  const std::map<std::string, std::string>& files() const { return files_; }

 private:
  static std::string flat_name(const std::string& path) {
    std::string name = fs::path(path).lexically_normal().generic_string();
    std::ranges::replace(name, '/', '-');
    return name;
  }

  void add(const std::string& path, const std::string& content) {
    const std::string name = flat_name(path);
    const auto [file, is_new] = files_.try_emplace(name, content);
    // Some file systems take names that differ only in case for one.
    if (is_new ? !names_.insert(lower_case(name)).second : file->second != content) {
      fail<PackageError>("{} and another file would both be published as {}; rename one",
                         package_.source().label(path), name);
    }
  }

  /// Gives each variant's files.
  Json add_templates() {
    Json variants = Json::object();
    for (const package::Variant& variant : package_.manifest().variants) {
      std::set<std::string> names;
      for (const package::Pass* pass : variant.passes()) {
        add(pass->shader, package_.shader(*pass).text());
        names.insert(flat_name(pass->shader));
      }
      variants.add(variant.id, Json::list(names));
    }
    return variants;
  }

  static void rename_shaders(Json& owner) {
    if (const Json* shader = owner.find("shader")) owner.set("shader", flat_name(shader->string()));
    if (Json* steps = owner.find("passes")) {
      for (Json& step : steps->children()) rename_shaders(step);
    }
  }

  void add_cases(const std::string& name) {
    if (!case_files_.find(name)) return;
    Json file = case_files_.document(name);
    file.take("$schema");
    for (Json& item : file.find("cases")->children()) {
      for (const char* role : {"inputs", "outputs"}) {
        if (Json* tensors = item.find(role)) {
          for (Json& tensor : tensors->children()) add_array_of(tensor);
        }
      }
    }
    add(name, file.dump());
  }

  /// A published case always states its dtypes and shapes.
  void add_array_of(Json& tensor) {
    if (tensor.follow("/data/file") == nullptr) return;
    const std::string path = tensor.at("data").at("file").string();
    const std::string content = case_files_.read(path);
    add(path, content);
    tensor.find("data")->set("file", flat_name(path));
    const cases::HostTensor array = cases::parse_npy(content, path);
    tensor.set("dtype", to_string(array.dtype));
    tensor.set("shape", Json::list(array.shape));
  }

  Json metadata(const Release& release, Json variants) const {
    Json digests = Json::object();
    for (const auto& [name, content] : files_) digests.add(name, sha256_base64(content));
    const std::string op_id = package_.manifest().op_id();
    std::string stem = lower_case(op_id);
    std::ranges::replace(stem, '.', '_');
    Json json = Json::object(
        {{"name", op_id},
         {"id", fmt::format("_{}_webgpu_{:.7}", stem, sha256_hex(digests.dump_line()))},
         {"version", release.version},
         {"license", release.license},
         {"backend", Json::object({{"type", "webgpu"}})},
         {"digest", Json::object({{"algorithm", "sha256"}, {"files", digests}})}});
    if (!release.commit.empty()) {
      json.add("provenance", Json::object({{"kernel", Json::object({{"sha", release.commit}})}}));
    }
    json.add("webgpu", Json::object({{"manifestSpec", "2.1"}, {"variants", std::move(variants)}}));
    package::Metadata::read(json);  // Refuses a file name that a loader would.
    return json;
  }

  const package::Package& package_;
  cases::Files case_files_;
  std::map<std::string, std::string> files_;
  std::set<std::string> names_;
};

/// The files that an earlier pack left in `folder`.
std::set<std::string> packed_before(const fs::path& folder) {
  const fs::path path = folder / kMetadataFile;
  if (!fs::exists(path)) return {};
  std::set<std::string> names{kMetadataFile};
  const auto metadata = package::Metadata::read(Json::parse(read_file(path), path.string()));
  for (const auto& [name, digest] : metadata.digests) names.insert(name);
  return names;
}

}  // namespace

Written pack(const package::Package& package, const Release& release, const fs::path& repository) {
  const Build build(package, release);
  const fs::path folder = repository / package::kPackedFolder;
  std::error_code ignored;
  if (fs::equivalent(folder, package.source().folder(), ignored)) {
    fail<FileError>("{} is the source itself; pack into another folder", folder.string());
  }
  std::set<std::string> stale = packed_before(folder);
  for (const auto& [name, content] : build.files()) {
    const fs::path path = folder / name;
    const bool ours = stale.erase(name) > 0;
    if (fs::is_symlink(path) || (!ours && fs::exists(path) && read_file(path) != content)) {
      fail<FileError>("{} is in the way, and wgk did not write it; nothing was packed",
                      path.string());
    }
  }

  fs::create_directories(folder);
  std::list<StagedFile> staged;
  for (const auto& [name, content] : build.files()) staged.emplace_back(folder / name, content);
  const fs::path readme = repository / "README.md";
  const bool keep_readme = fs::exists(readme) && !is_untouched_card(read_file(readme));
  if (!keep_readme) staged.emplace_back(readme, card(package.manifest(), release));
  for (StagedFile& file : staged) file.commit();
  for (const std::string& name : stale) fs::remove(folder / name);
  return {folder, build.files().size(), keep_readme};
}

}  // namespace wgk::toolchain
