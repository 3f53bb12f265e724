// The messages of onnx.proto that wgk reads, with their text and data left in the file's bytes.
// Each parser throws protozero's exceptions for damaged bytes.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "wgk/dtype.h"
#include "wgk/value.h"

namespace wgk::onnx {

using Text = std::string_view;

struct TensorProto {
  static TensorProto parse(Text bytes);

  Text name;
  int data_type = 0;
  Shape dims;
  std::optional<Text> raw_data;
  std::vector<float> floats;
  std::vector<int64_t> integers;  ///< Also the bits of float16.
  bool is_external = false;
  Text location, offset, length;
};

struct ValueInfoProto {
  static ValueInfoProto parse(Text bytes);

  Text name;
  bool has_type = false;
  int elem_type = 0;           ///< 0 for what is not a tensor.
  std::optional<Shape> shape;  ///< With -1 for a size that is not given.
  std::vector<Text> size_names;
};

struct AttributeProto {
  static AttributeProto parse(Text bytes);

  Text name;
  Text reference;  ///< In a function: the attribute of the caller that it stands for.
  std::optional<Value> value;
  std::optional<Text> tensor;  ///< With neither this nor a value, it is a graph or the like.
  std::optional<Text> graph;
};

struct NodeProto {
  static NodeProto parse(Text bytes);

  Text name, op_type, domain, overload;
  std::vector<Text> inputs, outputs;
  std::vector<Text> attributes;
};

using Opsets = std::vector<std::pair<Text, int64_t>>;

/// The messages in its lists are parsed as they are needed.
struct GraphProto {
  static GraphProto parse(Text bytes);

  std::vector<Text> nodes, initializers, inputs, outputs, value_infos;
  bool has_sparse_initializers = false;
};

struct FunctionProto {
  static FunctionProto parse(Text bytes);

  Text name, domain, overload;
  std::vector<Text> inputs, outputs, nodes, defaults;
  Opsets opsets;
};

struct ModelProto {
  static ModelProto parse(Text bytes);

  std::optional<Text> graph;
  Opsets opsets;
  std::vector<Text> functions;
};

}  // namespace wgk::onnx
