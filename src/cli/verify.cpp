#include "toolchain/verify.h"

#include "base/fail.h"
#include "cli/options.h"

namespace wgk::cli {

bool print_findings(const package::Package& package) {
  const toolchain::Findings findings = toolchain::verify(package);
  for (const std::string& text : findings.warnings) fmt::print(stderr, "warning: {}\n", text);
  for (const std::string& text : findings.errors) fmt::print(stderr, "error: {}\n", text);
  return findings.errors.empty();
}

Action verify_command(CLI::App& command) {
  const auto name = std::make_shared<std::string>();
  add_package_argument(command, *name);
  return [name] {
    const auto package = hub::open_package(*name);
    if (!print_findings(*package)) return 1;
    fmt::print("ok: {}, {}\n", package->manifest().op_id(),
               package->is_packed() ? "a packed package whose digests match" : "a source package");
    return 0;
  };
}

}  // namespace wgk::cli
