#include "toolchain/pack.h"

#include "base/fail.h"
#include "cli/options.h"

namespace wgk::cli {
namespace {

struct PackCommandOptions {
  std::string source;
  std::string out;
  toolchain::Release release;
};

int pack_into(const PackCommandOptions& options) {
  const auto package = hub::open_package(options.source);
  if (!print_findings(*package)) throw PackageError("nothing was packed");
  const toolchain::Written written = toolchain::pack(*package, options.release, options.out);
  fmt::print("packed {}: {} files in {}\n", package->manifest().op_id(), written.files,
             written.folder.string());
  if (written.kept_readme) fmt::print("kept README.md, which is not as wgk wrote it\n");
  return 0;
}

}  // namespace

Action pack_command(CLI::App& command) {
  const auto options = std::make_shared<PackCommandOptions>();
  toolchain::Release& release = options->release;
  command.add_option("SOURCE_DIR", options->source, "A package's folder, or a bundled op's id")
      ->required();
  command.add_option("OUT_DIR", options->out, "The repository to write build/webgpu into")
      ->required();
  command.add_option("--license", release.license, "An SPDX id")->capture_default_str();
  command.add_option("--contract-version", release.version, "The N of the branch vN")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command.add_option("--commit", release.commit, "The source's commit, to record as provenance");
  return [options] { return pack_into(*options); };
}

}  // namespace wgk::cli
