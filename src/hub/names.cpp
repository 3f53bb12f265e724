#include "hub/names.h"

#include <algorithm>
#include <cctype>

#include "hub/hub.h"

namespace wgk::hub {
namespace {

constexpr size_t kLongestHubName = 96;

bool is_hub_name(std::string_view name) {
  const auto is_word = [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '_');
  };
  return !name.empty() && name.size() <= kLongestHubName && is_word(name.front()) &&
         is_word(name.back()) && name.find("..") == std::string_view::npos &&
         name.find("--") == std::string_view::npos &&
         std::ranges::all_of(name, [&](char c) { return is_word(c) || c == '.' || c == '-'; });
}

/// Windows drops dots and spaces from the end of a name, so ".. " would lead up as ".." does.
bool is_path_part(std::string_view part) {
  const auto is_special = [](unsigned char c) { return c < ' ' || c == '\\' || c == ':'; };
  return !part.empty() && part.back() != '.' && part.back() != ' ' &&
         std::ranges::none_of(part, is_special);
}

}  // namespace

bool is_hex(std::string_view text, size_t digits) {
  return text.size() == digits &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_repo(std::string_view text) {
  const size_t slash = text.find('/');
  return slash != std::string_view::npos && is_hub_name(text.substr(0, slash)) &&
         is_hub_name(text.substr(slash + 1));
}

bool is_inner_path(std::string_view text) {
  for (size_t slash = text.find('/'); slash != std::string_view::npos; slash = text.find('/')) {
    if (!is_path_part(text.substr(0, slash))) return false;
    text.remove_prefix(slash + 1);
  }
  return is_path_part(text);
}

std::optional<HubId> HubId::parse(const std::string& text) {
  const size_t at = text.find('@');
  const std::string repo = text.substr(0, at);
  std::string revision = at == std::string::npos ? "1" : text.substr(at + 1);
  if (!is_repo(repo) || !is_inner_path(revision)) return std::nullopt;
  if (revision.find_first_not_of("0123456789") == std::string::npos && !is_commit(revision)) {
    revision.insert(0, 1, 'v');
  }
  const size_t slash = repo.find('/');
  return HubId{repo.substr(0, slash), repo.substr(slash + 1), revision};
}

std::optional<ModelFileId> ModelFileId::parse(const std::string& text) {
  const size_t at = text.rfind('@');  // The last, since a file's name may have one too.
  const std::string name = text.substr(0, at);
  const size_t second_slash = name.find('/', name.find('/') + 1);
  if (second_slash == std::string::npos) return std::nullopt;
  ModelFileId id{.repo = name.substr(0, second_slash),
                 .revision = at == std::string::npos ? kDefaultBranch : text.substr(at + 1),
                 .path = name.substr(second_slash + 1)};
  if (!is_repo(id.repo) || !is_inner_path(id.revision) || !is_inner_path(id.path)) {
    return std::nullopt;
  }
  return id;
}

}  // namespace wgk::hub
