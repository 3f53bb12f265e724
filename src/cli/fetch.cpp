#include "base/fail.h"
#include "cli/options.h"
#include "hub/hub.h"

namespace wgk::cli {
namespace {

void print_fetched(const std::string& id, const fs::path& path, const std::string& commit,
                   const std::string& stale_because) {
  if (!stale_because.empty()) {
    fmt::print(stderr, "warning: {}; this is the cached copy\n", stale_because);
  }
  fmt::print(stderr, "{} is the commit {}\n", id, commit);
  fmt::print("{}\n", path.string());
}

}  // namespace

Action fetch_command(CLI::App& command) {
  const auto text = std::make_shared<std::string>();
  command
      .add_option("HUB_ID", *text,
                  "OWNER/NAME for a package or OWNER/NAME/PATH for a model's file, then "
                  "optionally @REVISION")
      ->required();
  return [text] {
    if (const auto package = hub::HubId::parse(*text)) {
      const hub::Fetched fetched = hub::fetch(*package);
      print_fetched(package->text(), fetched.folder, fetched.commit, fetched.stale_because);
    } else if (const auto model = hub::ModelFileId::parse(*text)) {
      const auto fetched = hub::fetch_model_file(model->repo, model->revision, model->path);
      print_fetched(model->text(), fetched.file, fetched.commit, fetched.stale_because);
    } else {
      fail<RequestError>(
          "{} is not a Hub id: expected OWNER/NAME or OWNER/NAME/PATH, then optionally @REVISION",
          json_quote(*text));
    }
    return 0;
  };
}

}  // namespace wgk::cli
