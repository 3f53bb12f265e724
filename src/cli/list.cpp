#include "base/fail.h"
#include "cli/options.h"
#include "package/describe.h"

namespace wgk::cli {

Action list_command(CLI::App& command) {
  const auto name = std::make_shared<std::string>();
  command.add_option("PKG", *name, "Show this package's tensors, attributes and tunables");
  return [name] {
    if (!name->empty()) {
      fmt::print("{}", package::describe(hub::open_package(*name)->manifest()));
      return 0;
    }
    for (const std::string& op : bundled_ops()) {
      fmt::print("{:<41} {}\n", op, hub::open_package(op)->manifest().doc);
    }
    return 0;
  };
}

}  // namespace wgk::cli
