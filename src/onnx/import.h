// An ONNX file into a graph.
#pragma once

#include "onnx/tensors.h"

namespace wgk::onnx {

inline constexpr int kOldestOpset = 9;

struct Imported {
  graph::Model model;
  /// For each input, then each output: by axis, the file's name for a size that varies.
  std::vector<std::vector<std::string>> size_names;
};

/// Local functions are spelled out. An initializer is a constant, even if it is listed as an input.
/// Throws FileError, which starts with `label`, for a file that is damaged or past a limit.
Imported import_model(const std::shared_ptr<const File>& file, Surroundings surroundings,
                      const std::string& label);

}  // namespace wgk::onnx
