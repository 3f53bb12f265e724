#pragma once

#include <string>

#include "base/files.h"

namespace wgk {

/// As sha256_hex, for a file of any size: it is read a block at a time. Throws FileError.
std::string sha256_hex_of_file(const fs::path& path);

}  // namespace wgk
