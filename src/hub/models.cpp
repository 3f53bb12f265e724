// Fetching one file of a model repository, which may be larger than memory.
#include "base/fail.h"
#include "base/file_digest.h"
#include "base/json.h"
#include "hub/cache.h"
#include "hub/hub.h"
#include "hub/names.h"
#include "hub/remote.h"
#include "hub/settings.h"

namespace wgk::hub {
namespace {

/// What the Hub says of a file.
struct Listing {
  std::string commit;
  std::string etag;  ///< Its SHA-256 if it is large, else its id in Git. Empty if neither.
  std::optional<int64_t> size;
};

/// A large file is a redirect to storage. The "linked" headers then describe the file itself.
Listing listing_in(const HttpReply& reply, const ModelFileId& id) {
  const auto commit = commit_in(reply, id.revision);
  if (!commit) fail<FileError>("the Hub named no commit for {}; check HF_ENDPOINT", id.text());
  std::string etag = reply.header("x-linked-etag");
  if (etag.empty()) etag = reply.header("etag");
  if (etag.starts_with("W/")) etag.erase(0, 2);
  std::erase(etag, '"');
  if (!is_hex(etag, kSha256Digits) && !is_hex(etag, kCommitDigits)) etag.clear();
  const auto linked_size = leading_number(reply.header("x-linked-size"));
  return {*commit, etag, linked_size ? linked_size : reply.length};
}

bool has_listed_size(const fs::path& file, const Listing& listing) {
  std::error_code missing;
  const auto size = static_cast<int64_t>(fs::file_size(file, missing));
  return !missing && size == listing.size.value_or(size);
}

/// Empty if there is none.
std::string fault_in_file(const fs::path& file, const Listing& listing) {
  if (!has_listed_size(file, listing)) return "its size is not the one that the Hub lists";
  if (listing.etag.size() == kSha256Digits && sha256_hex_of_file(file) != listing.etag) {
    return "its SHA-256 digest is not the one that the Hub lists";
  }
  return {};
}

/// Has `make` write a file beside `path`, which then takes that name.
void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& make) {
  fs::create_directories(path.parent_path());
  const fs::path temporary = temporary_sibling(path);
  try {
    make(temporary);
    fs::rename(temporary, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

void download_file(Remote& remote, const std::string& path, const Listing& listing,
                   const fs::path& destination) {
  replace_file(destination, [&](const fs::path& temporary) {
    HttpBody body{.file = temporary};
    if (listing.size) body.max_bytes = *listing.size;
    remote.request(listing.commit, path, body, kAttempts,
                   [&](const HttpReply&) { return fault_in_file(temporary, listing); });
  });
}

void link_to_blob(const fs::path& file, const fs::path& blob) {
  replace_file(file, [&](const fs::path& temporary) {
    std::error_code no_links;  // On Windows they take a privilege.
    fs::create_symlink(blob.lexically_relative(file.parent_path()), temporary, no_links);
    if (no_links) fs::copy_file(blob, temporary);
  });
}

fs::path snapshot_file(const Cache& cache, const std::string& commit, const std::string& path) {
  return cache.snapshot(commit) / std::u8string(path.begin(), path.end());
}

FetchedFile fetch_checked(const ModelFileId& id) {
  const Cache cache("models", id.repo);
  std::optional<FetchedFile> known;
  const fs::path path = std::u8string(id.path.begin(), id.path.end());
  const std::optional<std::string> commit = cache.commit_of(id.revision);
  const auto refuse_if_absent = [&] {
    if (commit && fs::exists(cache.absences(*commit) / path))
      throw NoSuchFile("the Hub has no " + id.text(), *commit);
  };
  if (commit) {
    const fs::path file = snapshot_file(cache, *commit, id.path);
    if (fs::is_regular_file(file)) known = {file, *commit, ""};
  }
  if (known && (is_offline() || is_commit(id.revision))) return *known;
  if (is_offline()) {
    refuse_if_absent();
    const auto message = "the cache has no copy of " + id.text() + ", and HF_HUB_OFFLINE is set";
    if (commit) throw NoSuchFile(message, *commit);
    throw FileError(message);
  }

  Remote remote(id.repo);
  Listing listing;
  try {
    const int attempts = known ? 1 : kAttempts;
    listing = listing_in(remote.request(id.revision, id.path, {.wanted = false}, attempts), id);
  } catch (const HubUnavailable& error) {
    if (known) return {known->file, known->commit, error.what()};
    refuse_if_absent();
    throw;
  } catch (const NoSuchFile& error) {
    if (is_commit(error.commit)) store_content(cache.absences(error.commit) / path, "");
    throw;
  }

  const fs::path file = snapshot_file(cache, listing.commit, id.path);
  // A file that is there was checked when it came. Its digest would take longer than loading it.
  if (!has_listed_size(file, listing)) {
    const fs::path content = listing.etag.empty() ? file : cache.blob(listing.etag);
    if (!fault_in_file(content, listing).empty()) download_file(remote, id.path, listing, content);
    if (content != file) link_to_blob(file, content);
  }
  cache.point(id.revision, listing.commit);
  return {file, listing.commit, ""};
}

}  // namespace

FetchedFile fetch_model_file(const std::string& repo, const std::string& revision,
                             const std::string& path) {
  const ModelFileId id{repo, revision.empty() ? kDefaultBranch : revision, path};
  if (!is_repo(repo)) fail<FileError>("{} is not a repository's OWNER/NAME", json_quote(repo));
  if (!is_inner_path(id.revision)) fail<FileError>("{} is not a revision", json_quote(revision));
  if (!is_inner_path(path)) fail<FileError>("{} is not a path inside {}", json_quote(path), repo);
  try {
    return fetch_checked(id);
  } catch (const fs::filesystem_error& error) {
    fail<FileError>("cannot keep {} in the cache: {}", id.text(), error.what());
  }
}

}  // namespace wgk::hub
