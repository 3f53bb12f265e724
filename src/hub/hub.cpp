#include "hub/hub.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <chrono>
#include <functional>
#include <thread>

#include "base/fail.h"
#include "base/sha256.h"
#include "base/text.h"
#include "hub/http.h"
#include "package/metadata.h"

namespace wgk::hub {
namespace {

using package::kMaxCaseFileBytes;
using package::kMaxPackedBytes;
using package::kMetadataFile;
using package::kPackedFolder;
using package::Metadata;

constexpr int kAttempts = 4;
constexpr double kFirstPauseSeconds = 0.25;
constexpr long kLongestPauseSeconds = 60;
constexpr size_t kCommitDigits = 40;
constexpr size_t kLongestHubName = 96;
constexpr size_t kMaxHubFiles = 4096;

/// A failure that may pass by itself.
class HubUnavailable : public FileError {
 public:
  using FileError::FileError;
};

bool is_commit(std::string_view text) {
  return text.size() == kCommitDigits &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// The Hub's own rule, which also makes the name safe in a URL and in the cache's paths.
bool is_hub_name(const std::string& name) {
  const auto is_word = [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '_');
  };
  return !name.empty() && name.size() <= kLongestHubName && is_word(name.front()) &&
         is_word(name.back()) && name.find("..") == std::string::npos &&
         name.find("--") == std::string::npos &&
         std::ranges::all_of(name, [&](char c) { return is_word(c) || c == '.' || c == '-'; });
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

long leading_number(std::string_view text, long otherwise) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

// The variables, with the meanings that huggingface_hub gives them.

bool is_switched_on(const char* variable) {
  const std::string value = lower_case(environment(variable).value_or(""));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

fs::path home_folder() {
  const auto home = environment("HOME");
  return home ? *home : environment("USERPROFILE").value_or("");
}

fs::path path_variable(const char* variable, const fs::path& otherwise) {
  const auto value = environment(variable);
  if (!value) return otherwise;
  return value->starts_with("~/") ? home_folder() / value->substr(2) : fs::path(*value);
}

fs::path hub_home() {
  return path_variable("HF_HOME",
                       path_variable("XDG_CACHE_HOME", home_folder() / ".cache") / "huggingface");
}

std::string hub_endpoint() {
  std::string endpoint = environment("HF_ENDPOINT").value_or("https://huggingface.co");
  if (!endpoint.starts_with("http://") && !endpoint.starts_with("https://")) {
    fail<FileError>("HF_ENDPOINT must start with https:// or http://, got {}",
                    json_quote(endpoint));
  }
  return endpoint.erase(endpoint.find_last_not_of('/') + 1);
}

std::string hub_token() {
  if (is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return {};
  if (const auto token = environment("HF_TOKEN")) return without_spaces(*token);
  const fs::path file = path_variable("HF_TOKEN_PATH", hub_home() / "token");
  std::error_code ignored;
  return fs::exists(file, ignored) ? without_spaces(read_file(file)) : "";
}

std::string header_of(const HttpReply& reply, const std::string& name) {
  const auto found = reply.headers.find(name);
  return found == reply.headers.end() ? "" : found->second;
}

/// From `Retry-After: 5`, or `RateLimit: "api";r=0;t=5`.
long seconds_asked_to_wait(const HttpReply& reply) {
  const std::string limit = reply.status == 429 ? header_of(reply, "ratelimit") : "";
  const size_t reset = limit.rfind("t=");
  return leading_number(header_of(reply, "retry-after"),
                        reset == std::string::npos ? 0 : leading_number(&limit[reset + 2], 0));
}

std::string refusal_of(const HttpReply& reply) {
  const std::string code = header_of(reply, "x-error-code");
  const bool denied = reply.status == 401 || reply.status == 403;
  return fmt::format("HTTP {}{}{}", reply.status, code.empty() ? "" : " (" + code + ")",
                     denied ? "; check the name, and HF_TOKEN if the package is private" : "");
}

/// One repository's files on the Hub.
class Remote {
 public:
  /// Says what is wrong with a download, or nothing.
  using Check = std::function<std::string(const std::string& content)>;

  explicit Remote(const HubId& id)
      : base_(fmt::format("{}/kernels/{}/{}/resolve", hub_endpoint(), id.owner, id.name)),
        http_(hub_token(),
              leading_number(environment("HF_HUB_DOWNLOAD_TIMEOUT").value_or(""), 10)) {}

  HttpReply get(const std::string& revision, const std::string& file, int attempts,
                const Check& check) {
    constexpr std::array kPassing{0L, 200L, 408L, 429L, 500L, 502L, 503L, 504L};
    const std::string url =
        fmt::format("{}/{}/{}/{}", base_, revision, kPackedFolder, http_.escaped(file));
    for (int attempt = 1;; ++attempt) {
      HttpReply reply = http_.get(url, kMaxCaseFileBytes);
      const std::string fault = reply.status == 200 ? check(reply.body)
                                : reply.status == 0 ? reply.error
                                                    : refusal_of(reply);
      if (fault.empty()) return reply;
      const std::string message = fmt::format("cannot download {}: {}", url, fault);
      if (std::ranges::find(kPassing, reply.status) == kPassing.end()) throw FileError(message);
      const long asked = seconds_asked_to_wait(reply);
      if (asked > kLongestPauseSeconds) {
        fail<HubUnavailable>("{}; try again in {} seconds", message, asked);
      }
      if (attempt == attempts) throw HubUnavailable(message);
      std::this_thread::sleep_for(std::chrono::duration<double>(
          std::max(static_cast<double>(asked), kFirstPauseSeconds * (1 << (attempt - 1)))));
    }
  }

 private:
  std::string base_;
  HttpClient http_;
};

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

/// One repository's folder in the cache.
class Cached {
 public:
  explicit Cached(const HubId& id)
      : root_(fs::absolute(path_variable("HF_HUB_CACHE", hub_home() / "hub")) /
              fmt::format("kernels--{}--{}", id.owner, id.name)) {}

  fs::path folder(const std::string& commit) const {
    return root_ / "snapshots" / commit / kPackedFolder;
  }

  /// Empty if the file is missing or unreadable.
  static std::string content_of(const fs::path& file) {
    try {
      return read_file(file, kMaxCaseFileBytes);
    } catch (const FileError&) {
      return {};
    }
  }

  bool has(const std::string& commit, const std::string& file, const std::string& digest) const {
    const fs::path path = folder(commit) / file;
    return fs::is_regular_file(path) && sha256_base64(content_of(path)) == digest;
  }

  /// The commit of that revision, if all its files are here and sound.
  std::optional<std::string> whole(const std::string& revision) const {
    std::string commit =
        is_commit(revision) ? revision : without_spaces(content_of(root_ / "refs" / revision));
    if (!is_commit(commit)) return std::nullopt;
    const std::string metadata = content_of(folder(commit) / kMetadataFile);
    if (!fault_in_metadata(metadata).empty()) return std::nullopt;
    for (const auto& [file, digest] : parse_metadata(metadata).digests) {
      if (!has(commit, file, digest)) return std::nullopt;
    }
    return commit;
  }

  static void store(const fs::path& file, const std::string& content) {
    if (fs::is_regular_file(file) && content_of(file) == content) return;
    fs::create_directories(file.parent_path());
    if (fs::is_symlink(file)) fs::remove(file);  // Replace it rather than write through it.
    write_file(file, content);
  }

  void point(const std::string& branch, const std::string& commit) const {
    store(root_ / "refs" / branch, commit);
  }

 private:
  fs::path root_;
};

/// Nothing is written until everything has arrived. Gives the commit.
std::string download(const HubId& id, const HttpReply& metadata, Remote& remote,
                     const Cached& cache) {
  // Asking by commit keeps the files together if the branch moves meanwhile. A mirror may name
  // none; then the metadata's digest stands for it.
  const std::string named = header_of(metadata, "x-repo-commit");
  if (!named.empty() && (!is_commit(named) || (is_commit(id.revision) && named != id.revision))) {
    fail<FileError>("the Hub answered for {} with the commit {}", id.text(), json_quote(named));
  }
  const std::string& revision = named.empty() ? id.revision : named;
  std::string commit =
      is_commit(revision) ? revision : sha256_hex(metadata.body).substr(0, kCommitDigits);

  std::map<std::string, std::string> files;
  uint64_t bytes = 0;
  for (const auto& listed : parse_metadata(metadata.body).digests) {
    if (cache.has(commit, listed.first, listed.second)) continue;
    const auto check = [&](const std::string& content) {
      return sha256_base64(content) == listed.second
                 ? ""
                 : "its SHA-256 digest is not the one that metadata.json lists";
    };
    files[listed.first] = remote.get(revision, listed.first, kAttempts, check).body;
    bytes += files[listed.first].size();
    if (bytes > kMaxPackedBytes) {
      fail<FileError>("{} is larger than the limit of {}", id.text(), bytes_text(kMaxPackedBytes));
    }
  }
  for (const auto& [file, content] : files) Cached::store(cache.folder(commit) / file, content);
  Cached::store(cache.folder(commit) / kMetadataFile, metadata.body);
  if (!is_commit(id.revision)) cache.point(id.revision, commit);
  return commit;
}

}  // namespace

std::optional<HubId> HubId::parse(const std::string& text) {
  const size_t slash = text.find('/');
  const size_t at = text.find('@');
  if (slash == std::string::npos || at < slash) return std::nullopt;
  HubId id{text.substr(0, slash), text.substr(slash + 1, at - slash - 1),
           at == std::string::npos ? "1" : text.substr(at + 1)};
  if (!std::ranges::all_of(std::array{id.owner, id.name, id.revision}, is_hub_name)) {
    return std::nullopt;
  }
  if (id.revision.find_first_not_of("0123456789") == std::string::npos && !is_commit(id.revision)) {
    id.revision.insert(0, 1, 'v');
  }
  return id;
}

Fetched fetch(const HubId& id) {
  const Cached cache(id);
  const std::optional<std::string> known = cache.whole(id.revision);
  const bool offline = is_switched_on("HF_HUB_OFFLINE");
  if (known && (offline || is_commit(id.revision))) return {cache.folder(*known), *known, ""};
  if (offline) {
    fail<FileError>("the cache has no whole and unchanged copy of {}, and HF_HUB_OFFLINE is set",
                    id.text());
  }
  Remote remote(id);
  HttpReply metadata;
  try {
    metadata = remote.get(id.revision, kMetadataFile, known ? 1 : kAttempts, fault_in_metadata);
  } catch (const HubUnavailable& error) {
    if (!known) throw;
    return {cache.folder(*known), *known, error.what()};
  }
  const std::string commit = download(id, metadata, remote, cache);
  return {cache.folder(commit), commit, ""};
}

}  // namespace wgk::hub
