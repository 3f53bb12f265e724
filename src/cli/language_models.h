// What `bench` does with a language model's folder.
#pragma once

#include "cli/options.h"

namespace wgk::cli {

struct GenerationBench {
  /// --prompt, --tokens and --batch.
  void add_to(CLI::App& command);
  /// Whether the name is such a folder, or the command line has one of those options.
  static bool is_meant(const CLI::App& command, const std::string& name);
  int run(const std::string& name, const DeviceOptions& options,
          const std::string& json_file) const;

  int64_t prompt = 512;
  int64_t tokens = 128;
  int64_t batch = 1;
};

}  // namespace wgk::cli
