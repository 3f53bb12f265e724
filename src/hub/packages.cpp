// Fetching a package: its metadata.json, then the files that it lists.
#include <map>

#include "base/fail.h"
#include "base/sha256.h"
#include "base/text.h"
#include "hub/cache.h"
#include "hub/hub.h"
#include "hub/names.h"
#include "hub/remote.h"
#include "hub/settings.h"
#include "package/metadata.h"

namespace wgk::hub {
namespace {

using package::kMaxCaseFileBytes;
using package::kMaxPackedBytes;
using package::kMetadataFile;
using package::kPackedFolder;
using package::Metadata;

constexpr size_t kMaxHubFiles = 4096;

Metadata parse_metadata(const std::string& text) {
  Metadata metadata = Metadata::read(Json::parse(text, kMetadataFile));
  if (!metadata.digests.contains("manifest.json")) {
    throw PackageError("metadata.json has no digest for manifest.json");
  }
  if (metadata.digests.size() > kMaxHubFiles) {
    fail<PackageError>("metadata.json lists more than the limit of {} files", kMaxHubFiles);
  }
  return metadata;
}

std::string fault_in_metadata(const std::string& text) {
  try {
    parse_metadata(text);
    return {};
  } catch (const PackageError& error) {
    return error.what();
  }
}

fs::path package_folder(const Cache& cache, const std::string& commit) {
  return cache.snapshot(commit) / kPackedFolder;
}

bool has_digest(const fs::path& file, const std::string& digest) {
  const auto content = cached_content(file, kMaxCaseFileBytes);
  return content && sha256_base64(*content) == digest;
}

/// The commit of that revision, if all its files are in the cache and sound.
std::optional<std::string> whole_commit(const Cache& cache, const std::string& revision) {
  auto commit = cache.commit_of(revision);
  if (!commit) return std::nullopt;
  const fs::path folder = package_folder(cache, *commit);
  const auto metadata = cached_content(folder / kMetadataFile, kMaxCaseFileBytes);
  if (!metadata || !fault_in_metadata(*metadata).empty()) return std::nullopt;
  for (const auto& [file, digest] : parse_metadata(*metadata).digests) {
    if (!has_digest(folder / file, digest)) return std::nullopt;
  }
  return commit;
}

HttpReply get_package_file(Remote& remote, const std::string& revision, const std::string& file,
                           int attempts, const Remote::Check& check) {
  return remote.request(revision, fmt::format("{}/{}", kPackedFolder, file),
                        {.max_bytes = kMaxCaseFileBytes}, attempts, check);
}

/// Nothing is written until everything has arrived. Gives the commit.
std::string download_package(const HubId& id, const HttpReply& metadata, Remote& remote,
                             const Cache& cache) {
  // Asking by commit keeps the files together if the branch moves meanwhile. A mirror may name
  // none; then the metadata's digest stands for it.
  const std::string revision = commit_in(metadata, id.revision).value_or(id.revision);
  std::string commit =
      is_commit(revision) ? revision : sha256_hex(metadata.body).substr(0, kCommitDigits);
  const fs::path folder = package_folder(cache, commit);

  std::map<std::string, std::string> files;
  uint64_t bytes = 0;
  for (const auto& listed : parse_metadata(metadata.body).digests) {
    if (has_digest(folder / listed.first, listed.second)) continue;
    const auto check = [&](const HttpReply& reply) {
      return sha256_base64(reply.body) == listed.second
                 ? ""
                 : "its SHA-256 digest is not the one that metadata.json lists";
    };
    files[listed.first] = get_package_file(remote, revision, listed.first, kAttempts, check).body;
    bytes += files[listed.first].size();
    if (bytes > kMaxPackedBytes) {
      fail<FileError>("{} is larger than the limit of {}", id.text(), bytes_text(kMaxPackedBytes));
    }
  }
  for (const auto& [file, content] : files) store_content(folder / file, content);
  store_content(folder / kMetadataFile, metadata.body);
  cache.point(id.revision, commit);
  return commit;
}

}  // namespace

Fetched fetch(const HubId& id) try {
  const std::string repo = id.owner + "/" + id.name;
  const Cache cache("kernels", repo);
  const std::optional<std::string> known = whole_commit(cache, id.revision);
  if (known && (is_offline() || is_commit(id.revision))) {
    return {package_folder(cache, *known), *known, ""};
  }
  if (is_offline()) {
    fail<FileError>("the cache has no whole and unchanged copy of {}, and HF_HUB_OFFLINE is set",
                    id.text());
  }
  Remote remote("kernels/" + repo);
  HttpReply metadata;
  try {
    const auto check = [](const HttpReply& reply) { return fault_in_metadata(reply.body); };
    metadata = get_package_file(remote, id.revision, kMetadataFile, known ? 1 : kAttempts, check);
  } catch (const HubUnavailable& error) {
    if (!known) throw;
    return {package_folder(cache, *known), *known, error.what()};
  }
  const std::string commit = download_package(id, metadata, remote, cache);
  return {package_folder(cache, commit), commit, ""};
} catch (const fs::filesystem_error& error) {
  fail<FileError>("cannot keep {} in the cache: {}", id.text(), error.what());
}

}  // namespace wgk::hub
