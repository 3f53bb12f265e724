// The parsers that take untrusted bytes, as libFuzzer and the seeded tests both drive them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wgk::fuzz {

struct Target {
  std::string_view name;
  /// May refuse the input with a wgk::Error. Any other exception is a bug.
  void (*parse)(std::string_view input);
  /// Well-formed inputs, made from the bundled packages.
  std::vector<std::string> (*seeds)();

  bool accepts(std::string_view input) const;
};

std::span<const Target> targets();

/// Replaces one word or number by another of the input's, or by an extreme. Unlike a change of
/// bytes, that usually keeps the syntax whole, and so reaches the code behind the parser.
std::string swap_token(std::string input, uint32_t seed);

std::vector<std::string> language_seeds();
std::vector<std::string> package_seeds();
std::vector<std::string> case_seeds();
std::vector<std::string> npy_seeds();
std::vector<std::string> model_seeds();

void analyse_model(std::string_view input);

/// A package is one input: its files, each after a line of this mark and the file's name.
inline constexpr std::string_view kFileMark = "\n==> ";

}  // namespace wgk::fuzz
