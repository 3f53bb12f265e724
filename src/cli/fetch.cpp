#include "base/fail.h"
#include "cli/options.h"
#include "hub/hub.h"

namespace wgk::cli {

Action fetch_command(CLI::App& command) {
  const auto text = std::make_shared<std::string>();
  command.add_option("HUB_ID", *text, "OWNER/NAME, then optionally @VERSION or @COMMIT")
      ->required();
  return [text] {
    const auto id = hub::HubId::parse(*text);
    if (!id) {
      fail<RequestError>(
          "{} is not a Hub id: expected OWNER/NAME, OWNER/NAME@VERSION or "
          "OWNER/NAME@COMMIT",
          json_quote(*text));
    }
    const hub::Fetched fetched = hub::fetch(*id);
    if (!fetched.stale_because.empty()) {
      fmt::print(stderr, "warning: {}; this is the cached copy\n", fetched.stale_because);
    }
    fmt::print(stderr, "{} is the commit {}\n", id->text(), fetched.commit);
    fmt::print("{}\n", fetched.folder.string());
    return 0;
  };
}

}  // namespace wgk::cli
