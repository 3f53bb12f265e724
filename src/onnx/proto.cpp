#include "onnx/proto.h"

#include <protozero/pbf_reader.hpp>

#include "base/fail.h"

namespace wgk::onnx {
namespace {

using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

/// Bounds what a small file can ask for: an entry of two bytes may take forty in memory.
constexpr size_t kMostEntries = 1 << 20;
constexpr size_t kMostListedElements = 1 << 27;

/// One field. A reader that asks for another type than the field has gets an exception.
class Field {
 public:
  explicit Field(pbf_reader& reader) : reader_(reader) {}

  uint32_t number() const { return reader_.tag(); }
  bool was_read() const { return was_read_; }

  Text text() {
    const protozero::data_view view = as(Wire::length_delimited).get_view();
    return {view.data(), view.size()};
  }
  int64_t integer() { return as(Wire::varint).get_int64(); }
  float real() { return as(Wire::fixed32).get_float(); }

  void append_to(std::vector<Text>& list) { append(list, text(), kMostEntries); }
  // A list of numbers comes packed, or as a field for each.
  void append_to(std::vector<int64_t>& list, size_t most = kMostEntries) {
    if (!is_packed()) return append(list, integer(), most);
    for (const int64_t item : as(Wire::length_delimited).get_packed_int64())
      append(list, item, most);
  }
  void append_to(std::vector<float>& list, size_t most = kMostEntries) {
    if (!is_packed()) return append(list, real(), most);
    for (const float item : as(Wire::length_delimited).get_packed_float()) append(list, item, most);
  }

 private:
  bool is_packed() const { return reader_.wire_type() == Wire::length_delimited; }

  pbf_reader& as(Wire wire) {
    if (reader_.wire_type() != wire) throw protozero::unknown_pbf_wire_type_exception();
    was_read_ = true;
    return reader_;
  }

  template <class T>
  static void append(std::vector<T>& list, T item, size_t most) {
    if (list.size() == most)
      fail<RequestError>("a list in it is longer than the limit of {}", most);
    list.push_back(item);
  }

  pbf_reader& reader_;
  bool was_read_ = false;
};

/// Calls `read` with each field, and skips those that it leaves.
template <class Read>
void for_each_field(Text message, const Read& read) {
  for (pbf_reader reader(message.data(), message.size()); reader.next();) {
    Field field(reader);
    read(field);
    if (!field.was_read()) reader.skip();
  }
}

void add_opset(Opsets& opsets, Text message) {
  constexpr size_t kMostDomains = 1024;
  if (opsets.size() == kMostDomains)
    fail<RequestError>("it imports more than {} opsets", kMostDomains);
  auto& opset = opsets.emplace_back();
  for_each_field(message, [&](Field& field) {
    if (field.number() == 1) opset.first = field.text();
    if (field.number() == 2) opset.second = field.integer();
  });
}

void read_external_entry(TensorProto& tensor, Text message) {
  Text key;
  Text value;
  for_each_field(message, [&](Field& field) {
    if (field.number() == 1) key = field.text();
    if (field.number() == 2) value = field.text();
  });
  if (key == "location") tensor.location = value;
  if (key == "offset") tensor.offset = value;
  if (key == "length") tensor.length = value;
}

void read_shape(ValueInfoProto& info, Text message) {
  std::vector<Text> dimensions;
  for_each_field(message, [&](Field& field) {
    if (field.number() == 1) field.append_to(dimensions);
  });
  info.shape.emplace(dimensions.size(), -1);
  info.size_names.assign(dimensions.size(), {});
  for (size_t axis = 0; axis < dimensions.size(); ++axis) {
    for_each_field(dimensions[axis], [&](Field& field) {
      if (field.number() == 1) (*info.shape)[axis] = std::max<int64_t>(field.integer(), -1);
      if (field.number() == 2) info.size_names[axis] = field.text();
    });
  }
}

}  // namespace

// The numbers are those of the fields in onnx.proto. One line to a field reads best.
// clang-format off

TensorProto TensorProto::parse(Text bytes) {
  TensorProto tensor;
  for_each_field(bytes, [&](Field& field) {
    switch (field.number()) {
      case 1: field.append_to(tensor.dims); break;
      case 2: tensor.data_type = static_cast<int>(field.integer()); break;
      case 4: field.append_to(tensor.floats, kMostListedElements); break;
      case 5: case 7: case 11: field.append_to(tensor.integers, kMostListedElements); break;
      case 8: tensor.name = field.text(); break;
      case 9: tensor.raw_data = field.text(); break;
      case 13: read_external_entry(tensor, field.text()); break;
      case 14: tensor.is_external = field.integer() == 1; break;
      default: break;
    }
  });
  return tensor;
}

ValueInfoProto ValueInfoProto::parse(Text bytes) {
  ValueInfoProto info;
  const auto read_tensor_type = [&](Field& field) {
    if (field.number() == 1) info.elem_type = static_cast<int>(field.integer());
    if (field.number() == 2) read_shape(info, field.text());
  };
  const auto read_type = [&](Field& field) {
    info.has_type = true;
    if (field.number() == 1) for_each_field(field.text(), read_tensor_type);
  };
  for_each_field(bytes, [&](Field& field) {
    if (field.number() == 1) info.name = field.text();
    if (field.number() == 2) for_each_field(field.text(), read_type);
  });
  return info;
}

AttributeProto AttributeProto::parse(Text bytes) {
  AttributeProto attribute;
  int64_t type = 0;
  float real = 0;
  int64_t integer = 0;
  Text text;
  std::vector<float> reals;
  std::vector<int64_t> integers;
  std::vector<Text> texts;
  for_each_field(bytes, [&](Field& field) {
    switch (field.number()) {
      case 1: attribute.name = field.text(); break;
      case 2: real = field.real(); break;
      case 3: integer = field.integer(); break;
      case 4: text = field.text(); break;
      case 5: attribute.tensor = field.text(); break;
      case 6: attribute.graph = field.text(); break;
      case 7: field.append_to(reals); break;
      case 8: field.append_to(integers); break;
      case 9: field.append_to(texts); break;
      case 20: type = field.integer(); break;
      case 21: attribute.reference = field.text(); break;
      default: break;
    }
  });
  switch (type) {
    case 1: attribute.value = real; break;
    case 2: attribute.value = integer; break;
    case 3: attribute.value = text; break;
    case 6: attribute.value = reals; break;
    case 7: attribute.value = integers; break;
    case 8: attribute.value = Value(Value::List(texts.begin(), texts.end())); break;
    default: break;
  }
  return attribute;
}

NodeProto NodeProto::parse(Text bytes) {
  NodeProto node;
  for_each_field(bytes, [&](Field& field) {
    switch (field.number()) {
      case 1: field.append_to(node.inputs); break;
      case 2: field.append_to(node.outputs); break;
      case 3: node.name = field.text(); break;
      case 4: node.op_type = field.text(); break;
      case 5: field.append_to(node.attributes); break;
      case 7: node.domain = field.text(); break;
      case 8: node.overload = field.text(); break;
      default: break;
    }
  });
  return node;
}

GraphProto GraphProto::parse(Text bytes) {
  GraphProto graph;
  for_each_field(bytes, [&](Field& field) {
    switch (field.number()) {
      case 1: field.append_to(graph.nodes); break;
      case 5: field.append_to(graph.initializers); break;
      case 11: field.append_to(graph.inputs); break;
      case 12: field.append_to(graph.outputs); break;
      case 13: field.append_to(graph.value_infos); break;
      case 15: graph.has_sparse_initializers = true; break;
      default: break;
    }
  });
  return graph;
}

FunctionProto FunctionProto::parse(Text bytes) {
  FunctionProto function;
  for_each_field(bytes, [&](Field& field) {
    switch (field.number()) {
      case 1: function.name = field.text(); break;
      case 4: field.append_to(function.inputs); break;
      case 5: field.append_to(function.outputs); break;
      case 7: field.append_to(function.nodes); break;
      case 9: add_opset(function.opsets, field.text()); break;
      case 10: function.domain = field.text(); break;
      case 11: field.append_to(function.defaults); break;
      case 13: function.overload = field.text(); break;
      default: break;
    }
  });
  return function;
}

ModelProto ModelProto::parse(Text bytes) {
  ModelProto model;
  for_each_field(bytes, [&](Field& field) {
    switch (field.number()) {
      case 7: model.graph = field.text(); break;
      case 8: add_opset(model.opsets, field.text()); break;
      case 25: field.append_to(model.functions); break;
      default: break;
    }
  });
  return model;
}

// clang-format on

}  // namespace wgk::onnx
