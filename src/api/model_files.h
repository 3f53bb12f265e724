#pragma once

#include "onnx/import.h"

namespace wgk::api {

/// By its path, or as "OWNER/NAME/path/in/repo.onnx" on the Hub.
onnx::Imported import_named(const std::string& name);

}  // namespace wgk::api
