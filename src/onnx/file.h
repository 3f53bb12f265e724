// The bytes of a model, or of its external data.
#pragma once

#include <memory>
#include <string_view>

#include "base/files.h"
#include "graph/model.h"

namespace wgk::onnx {

/// A file is mapped, so that its weights pass through memory a tensor at a time.
class File : public std::enable_shared_from_this<File> {
 public:
  /// Throws FileError.
  explicit File(const fs::path& path);
  explicit File(std::vector<std::byte> bytes);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  std::string_view bytes() const { return bytes_; }
  /// Of a part of these bytes, which it keeps alive.
  std::shared_ptr<const graph::Constant> constant(std::string_view part) const;

 private:
  void check_unchanged() const;

  std::vector<std::byte> owned_;
  fs::path path_;  // Empty for owned bytes.
  int descriptor_ = -1;
  int64_t written_ = 0;
  std::string_view bytes_;
};

}  // namespace wgk::onnx
