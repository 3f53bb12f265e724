#include "hub/open.h"

#include "base/fail.h"
#include "base/text.h"
#include "hub/hub.h"

namespace wgk::hub {

std::shared_ptr<const package::Package> open_package(const std::string& name) {
  if (auto source = package::local_source(name)) {
    return std::make_shared<package::Package>(std::move(source));
  }
  const auto id = HubId::parse(name);
  if (!id) {
    fail<PackageError>(
        "{} is neither a folder with a manifest.json, a Hub id nor a bundled op ({})",
        json_quote(name), list_text(package::bundled_ops()));
  }
  // A mistyped path must not fetch and run a stranger's package.
  std::error_code ignored;
  if (name.find('@') == std::string::npos && fs::exists(id->owner, ignored)) {
    fail<PackageError>("{} is not a folder with a manifest.json; for the Hub's package, write {}",
                       json_quote(name), id->text());
  }
  return std::make_shared<package::Package>(package::folder_source(fetch(*id).folder));
}

std::optional<ModelFileId> model_on_hub(const std::string& name) {
  std::error_code ignored;
  const bool is_here =
      fs::exists(name, ignored) ||
      (name.find('@') == std::string::npos && fs::exists(name.substr(0, name.find('/')), ignored));
  return is_here ? std::nullopt : ModelFileId::parse(name);
}

}  // namespace wgk::hub
