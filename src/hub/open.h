// Finding a package by whatever name a user gives.
#pragma once

#include <memory>
#include <string>

#include "hub/hub.h"
#include "package/package.h"

namespace wgk::hub {

/// As Package::open, or else by a Hub id.
std::shared_ptr<const package::Package> open_package(const std::string& name);

/// The file that this names on the Hub, unless it is meant as a path here.
std::optional<ModelFileId> model_on_hub(const std::string& name);

}  // namespace wgk::hub
