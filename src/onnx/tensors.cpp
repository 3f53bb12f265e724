#include "onnx/tensors.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/dtypes.h"
#include "base/fail.h"
#include "base/json.h"
#include "base/text.h"
#include "graph/arithmetic.h"

namespace wgk::onnx {
namespace {

/// From the field of its type, for a tensor with no raw data.
std::vector<std::byte> listed_bytes(const TensorProto& tensor, DType dtype) {
  if (dtype == DType::Float32) {
    const auto bytes = std::as_bytes(std::span(tensor.floats));
    return {bytes.begin(), bytes.end()};
  }
  // The host is little-endian, as the file is.
  const size_t width = host_bytes(dtype);
  std::vector<std::byte> bytes(tensor.integers.size() * width);
  for (size_t i = 0; i < tensor.integers.size(); ++i) {
    std::memcpy(&bytes[i * width], &tensor.integers[i], width);
  }
  return bytes;
}

uint64_t count_in(Text text, uint64_t otherwise) {
  if (text.empty()) return otherwise;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), otherwise);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail<RequestError>("{} is not an offset or a length", json_quote(text));
  }
  return otherwise;
}

}  // namespace

const File& TensorReader::external_file(const std::string& location) {
  std::shared_ptr<const File>& file = external_files_[location];
  if (file) return *file;
  if (surroundings_.folder.empty()) {
    fail<RequestError>("it is in the file {}, so the model must be loaded by its path",
                       json_quote(location));
  }
  const fs::path relative =
      fs::path(std::u8string(location.begin(), location.end())).lexically_normal();
  const bool plain = !relative.empty() && !relative.has_root_path() && *relative.begin() != ".." &&
                     location.find('\0') == std::string::npos;
  if (plain && surroundings_.fetch) surroundings_.fetch(relative.generic_string());
  const auto path = plain ? path_within(surroundings_.folder, relative) : std::nullopt;
  if (!path) fail<RequestError>("its file {} is outside the model's folder", json_quote(location));
  return *(file = std::make_shared<const File>(*path));
}

std::shared_ptr<const graph::Constant> TensorReader::external(const TensorProto& tensor,
                                                              uint64_t bytes) {
  const File& file = external_file(std::string(tensor.location));
  const uint64_t offset = count_in(tensor.offset, 0);
  const uint64_t length = count_in(tensor.length, bytes);
  const uint64_t size = file.bytes().size();
  if (offset > size || length > size - offset) {
    fail<RequestError>("it takes {} bytes from {} on, and its file {} has {}", length, offset,
                       json_quote(tensor.location), size);
  }
  return file.constant(file.bytes().substr(offset, length));
}

graph::ValueId TensorReader::add(const TensorProto& tensor, const std::string& name,
                                 graph::Model& model) {
  try {
    return model.add_onnx_constant(
        name, tensor.data_type, tensor.dims, [&](DType dtype, uint64_t bytes) {
          auto contents = tensor.is_external ? external(tensor, bytes)
                          : tensor.raw_data  ? file_->constant(*tensor.raw_data)
                                             : graph::Constant::of(listed_bytes(tensor, dtype));
          if (contents->size == bytes) return contents;
          fail<RequestError>("{} {} takes {} bytes, and it has {}", to_string(dtype),
                             shape_text(tensor.dims), bytes, contents->size);
        });
  } catch (const RequestError& error) {
    fail<RequestError>("the tensor {}: {}", json_quote(name), error.what());
  }
}

}  // namespace wgk::onnx
