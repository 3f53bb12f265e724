// Small ONNX files, for the tests that have no Python.
#pragma once

#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "wgk/dtype.h"

namespace wgk::test {

/// A protobuf message. The numbers are those of the fields in onnx.proto.
class Message {
 public:
  Message& add(uint32_t field, const std::string& bytes) {
    protozero::pbf_writer(bytes_).add_bytes(field, bytes);
    return *this;
  }
  Message& add(uint32_t field, int64_t number) {
    protozero::pbf_writer(bytes_).add_int64(field, number);
    return *this;
  }
  template <class T>
  Message& add_each(uint32_t field, const std::vector<T>& items) {
    for (const T& item : items) add(field, item);
    return *this;
  }
  operator std::string() const { return bytes_; }

 private:
  std::string bytes_;
};

using Texts = std::vector<std::string>;

/// Of float32. A negative size is symbolic.
inline std::string onnx_port(const std::string& name, const Shape& shape) {
  Message sizes;
  for (const int64_t size : shape)
    sizes.add(1, size < 0 ? Message().add(2, "n") : Message().add(1, size));
  return Message().add(1, name).add(2, Message().add(1, Message().add(1, 1).add(2, sizes)));
}

inline std::string onnx_integers(const std::string& name, const std::vector<int64_t>& values) {
  return Message().add(1, std::ssize(values)).add(2, 7).add_each(7, values).add(8, name);
}

inline std::string onnx_attribute(const std::string& name, int64_t value) {
  return Message().add(1, name).add(3, value).add(20, 2);
}

inline std::string onnx_node(const std::string& op, const Texts& inputs, const Texts& outputs,
                             const Texts& attributes = {}, const std::string& domain = "") {
  return Message()
      .add_each(1, inputs)
      .add_each(2, outputs)
      .add(4, op)
      .add_each(5, attributes)
      .add(7, domain);
}

inline std::string onnx_file(const Texts& inputs, const Texts& outputs, const Texts& nodes,
                             const Texts& initializers = {}, const Texts& functions = {}) {
  const Message graph = Message()
                            .add_each(1, nodes)
                            .add_each(5, initializers)
                            .add_each(11, inputs)
                            .add_each(12, outputs);
  return Message().add(7, graph).add(8, Message().add(2, 18)).add_each(25, functions);
}

}  // namespace wgk::test
