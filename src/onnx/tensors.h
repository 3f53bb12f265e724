// The contents of a model's tensors, in its own file or in others beside it.
#pragma once

#include <map>

#include "onnx/file.h"
#include "onnx/proto.h"

namespace wgk::onnx {

/// Where external data is.
struct Surroundings {
  fs::path folder;  ///< Empty for a model that came as bytes.
  /// If set, it is called before a file is opened, with its path from the folder.
  std::function<void(const std::string& location)> fetch;
};

class TensorReader {
 public:
  TensorReader(std::shared_ptr<const File> file, Surroundings surroundings)
      : file_(std::move(file)), surroundings_(std::move(surroundings)) {}

  /// Adds it as a constant or, if wgk lacks its dtype, as a foreign value.
  graph::ValueId add(const TensorProto& tensor, const std::string& name, graph::Model& model);

 private:
  std::shared_ptr<const graph::Constant> external(const TensorProto& tensor, uint64_t bytes);
  const File& external_file(const std::string& location);

  std::shared_ptr<const File> file_;
  Surroundings surroundings_;
  std::map<std::string, std::shared_ptr<const File>> external_files_;
};

}  // namespace wgk::onnx
