// libFuzzer's entry points. Usage: wgk_fuzz --TARGET CORPUS_FOLDER [libFuzzer's options]
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "base/sha256.h"
#include "fuzz/targets.h"

namespace {

const wgk::fuzz::Target* chosen = nullptr;

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::vector<std::string> words(*argv, *argv + *argc);
  for (const auto& target : wgk::fuzz::targets()) {
    // libFuzzer ignores options with two dashes.
    if (words.size() > 2 && words[1] == fmt::format("--{}", target.name)) chosen = &target;
  }
  if (chosen == nullptr) {
    fmt::print(stderr,
               "usage: wgk_fuzz --language|--package|--cases|--npy|--onnx FOLDER|FILE [OPTIONS]\n");
    std::exit(2);
  }
  const wgk::fs::path corpus = words[2];
  if (!wgk::fs::is_regular_file(corpus)) {
    wgk::fs::create_directories(corpus);
    for (const auto& seed : chosen->seeds()) wgk::write_file(corpus / wgk::sha256_hex(seed), seed);
  }
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  if (seed % 2 == 0) {
    const std::string changed = wgk::fuzz::swap_token({data, data + size}, seed);
    if (changed.size() <= max_size) return std::ranges::copy(changed, data).out - data;
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
}
