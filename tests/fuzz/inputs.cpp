// Inputs to start from, and changes to them.
#include <algorithm>
#include <array>
#include <cctype>
#include <random>
#include <set>

#include "base/fail.h"
#include "cases/files.h"
#include "cases/npy.h"
#include "fuzz/targets.h"
#include "package/lower.h"
#include "package/source.h"

namespace wgk::fuzz {
namespace {

constexpr std::array<std::string_view, 20> kExtremes{"0",
                                                     "-1",
                                                     "1",
                                                     "0.5",
                                                     "255",
                                                     "65536",
                                                     "2147483647",
                                                     "2147483648",
                                                     "-2147483649",
                                                     "4294967295",
                                                     "4294967296",
                                                     "281474976710656",
                                                     "9007199254740992",
                                                     "9223372036854775807",
                                                     "-9223372036854775808",
                                                     "1e300",
                                                     "null",
                                                     "[]",
                                                     "{}",
                                                     "(0 / 0)"};

std::vector<std::string_view> tokens_of(std::string_view text) {
  const auto in_token = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<std::string_view> tokens;
  for (auto end = text.begin();;) {
    const auto start = std::find_if(end, text.end(), in_token);
    if (start == text.end()) return tokens;
    end = std::find_if_not(start, text.end(), in_token);
    tokens.emplace_back(start, end);
  }
}

Json bundled_json(const package::Source& source, const std::string& path) {
  const auto own = source.read(path);
  return Json::parse(own ? *own : package::common_part(path).value(), path);
}

/// With its includes resolved, so that they are changed too.
Json whole_manifest(const package::Source& source) {
  const auto read = [&](const std::string& path) { return bundled_json(source, path); };
  package::Allowance allowance;
  return package::resolve_includes(read("manifest.json"), read, allowance);
}

/// A few cases, spread over the file, each as a file of its own.
std::vector<std::string> single_cases(Json file) {
  constexpr size_t kSamples = 4;
  const std::vector<Json> all = file.take("cases").items();
  std::vector<std::string> files;
  for (size_t i = 0; i < all.size(); i += all.size() / kSamples + 1) {
    file.set("cases", Json::list(std::span(&all[i], 1)));
    files.push_back(file.dump_line());
  }
  return files;
}

void collect_strings(Json& node, std::set<std::string>& strings) {
  if (node.is_string()) strings.insert(node.string());
  for (Json& child : node.children()) collect_strings(child, strings);
}

}  // namespace

std::string swap_token(std::string input, uint32_t seed) {
  const std::vector<std::string_view> tokens = tokens_of(input);
  if (tokens.empty()) return input;
  std::mt19937 random(seed);
  const auto any = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const std::string_view old = any(tokens);
  const bool extreme = random() % 4 < (old[0] <= '9' ? 3U : 1U);
  const std::string token(extreme ? any(kExtremes) : any(tokens));
  input.replace(static_cast<size_t>(old.data() - input.data()), old.size(), token);
  return input;
}

std::vector<std::string> language_seeds() {
  std::set<std::string> seeds;
  for (const package::EmbeddedFile& file : package::embedded_files()) {
    if (file.path.ends_with(".jinja")) seeds.emplace(file.content);
  }
  for (const std::string& op : package::bundled_ops()) {
    Json manifest = whole_manifest(*package::bundled_source(op));
    collect_strings(manifest, seeds);
  }
  return {seeds.begin(), seeds.end()};
}

std::vector<std::string> package_seeds() {
  std::vector<std::string> seeds;
  for (const std::string& op : package::bundled_ops()) {
    const auto source = package::bundled_source(op);
    std::string files =
        fmt::format("{}manifest.json\n{}", kFileMark, whole_manifest(*source).dump_line());
    for (const auto& [path, content] : package::embedded_files()) {
      if (!path.starts_with(op + "/") || !path.ends_with(".jinja")) continue;
      files += fmt::format("{}{}\n{}", kFileMark, path.substr(op.size() + 1), content);
    }
    for (const std::string& item : single_cases(cases::Files(*source).document("test.json"))) {
      seeds.push_back(fmt::format("{}{}test.json\n{}", files, kFileMark, item));
    }
  }
  return seeds;
}

std::vector<std::string> case_seeds() {
  std::vector<std::string> seeds;
  for (const std::string& op : package::bundled_ops()) {
    for (const char* file : {"test.json", "bench.json"}) {
      std::ranges::move(single_cases(cases::Files(*package::bundled_source(op)).document(file)),
                        std::back_inserter(seeds));
    }
  }
  return seeds;
}

std::vector<std::string> npy_seeds() {
  std::vector<std::string> seeds;
  for (const DType dtype : {DType::Float32, DType::Float16, DType::Bool, DType::Int64}) {
    for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{2, 3, 2}}) {
      std::string file = cases::npy_file({dtype, shape});
      seeds.push_back(file);
      file[file.find('<')] = '>';
      seeds.push_back(file.replace(file.find("False"), 5, "True "));
    }
  }
  return seeds;
}

}  // namespace wgk::fuzz
