// The checks that make a name safe in a URL and in the cache's paths.
#pragma once

#include <cstddef>
#include <string_view>

namespace wgk::hub {

inline constexpr size_t kCommitDigits = 40;
inline constexpr size_t kSha256Digits = 64;
inline constexpr const char* kDefaultBranch = "main";

bool is_hex(std::string_view text, size_t digits);
inline bool is_commit(std::string_view text) { return is_hex(text, kCommitDigits); }

/// OWNER/NAME, by the Hub's own rule for each.
bool is_repo(std::string_view text);

/// Whether it stays inside any folder that it is joined to, on any system. The cache keeps
/// revisions as paths too.
bool is_inner_path(std::string_view text);

}  // namespace wgk::hub
