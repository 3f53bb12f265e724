// The environment's variables, with the meanings that huggingface_hub gives them.
#pragma once

#include <string>

#include "base/files.h"
#include "hub/http.h"

namespace wgk::hub {

bool is_offline();
/// With no slash at its end.
std::string endpoint();
/// The token, the timeout and the certificates to trust.
HttpOptions http_options();
fs::path hub_cache_folder();

}  // namespace wgk::hub
