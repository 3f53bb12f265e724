// A model as nodes and values: what the importers give, and what the passes rewrite.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "plan/plan.h"
#include "wgk/tensor.h"
#include "wgk/value.h"

namespace wgk::graph {

struct Op;

/// An index into Model::values.
using ValueId = int32_t;
/// In the place of an optional input or output that a node does without.
inline constexpr ValueId kAbsent = -1;

// Until a run gives sizes, a shape may hold symbols: negative numbers, equal for sizes that are
// sure to be equal. kAnySize is one that equals nothing.
using plan::kAnySize;

bool is_fixed(const Shape& shape);

/// The contents of a weight, or of any other tensor that never changes.
struct Constant {
  using Reader = std::function<void(std::span<const std::byte>)>;

  /// Owns the bytes.
  static std::shared_ptr<const Constant> of(std::vector<std::byte> bytes);

  /// Calls its argument with the bytes, which last for that call.
  std::function<void(const Reader&)> read;
  uint64_t size = 0;      ///< In bytes.
  bool borrowed = false;  ///< It can be read only until the model has been loaded.
  Tensor tensor;          ///< In place of the bytes, for a constant that is on the GPU already.
};

/// An integer that is not known until a run: a size, under its symbol.
struct Symbol {
  int64_t size = kAnySize;
  bool is_new_size = false;  ///< It has no name yet, but is sure not to be negative.
};
/// One element of a tensor that the host works out. A bool is an integer.
using Element = std::variant<int64_t, double, Symbol>;
using Elements = std::vector<Element>;

/// What is known of a tensor: at load, or for one set of input sizes.
struct Facts {
  DType dtype = DType::Float32;
  Shape shape;
  std::shared_ptr<const Elements> elements;  ///< Null unless the host has worked them out.
};

/// What a model file says of a value. It may say nothing.
struct Declared {
  std::optional<DType> dtype;
  std::optional<Shape> shape;  ///< With kAnySize for a size that varies.
  bool foreign = false;        ///< It is not a tensor of a dtype that wgk has.
  bool is_hint =
      false;  ///< It may be out of date, as a file's notes on its inner values often are.
};

struct ValueInfo {
  std::string name;
  Declared declared;
  std::shared_ptr<const Constant> constant;
  std::optional<Facts> facts;  ///< Unset until it is analysed, and where that fails.
  bool on_host = false;        ///< The host works out its contents, or is given them.
  /// "int4" or "uint4" for a constant of that type, whose facts are those of its bytes.
  std::string_view nibbles;
};

/// One application of a scalar function, as the step of a chain.
struct ScalarStep {
  std::string function;
  std::vector<std::variant<ValueId, double>> arguments;
  ValueId result = kAbsent;
};

/// How a package runs a node.
struct PackageCall {
  std::shared_ptr<const Op> op;
  std::vector<size_t> output_ports;  ///< For each of the node's outputs.
  Values args;
  Values tunables;
  std::string variant;
};

struct Node {
  std::vector<std::string> names;  ///< Its own, or those of the nodes that it has replaced.
  std::string op;                  ///< As an op id: "ai.onnx.Conv".
  int opset = 0;
  /// By position, which in a call of a package is the port.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  Values attributes;

  // What an importer may add.
  std::vector<std::string> input_names;  ///< ONNX's names for the positions.
  std::vector<std::string> output_names;
  std::vector<Named<ValueId>> tensor_attributes;
  std::vector<ValueId> captures;  ///< What its subgraphs read.
  std::string obstacle;           ///< Why it cannot run, whatever its op; or empty.

  // What the passes add. A node that is neither a call nor on the host is structural.
  std::optional<PackageCall> call;
  /// The call's attributes and args that the host works out for each run.
  std::vector<Named<ValueId>> host_inputs;
  bool on_host = false;
  std::vector<ScalarStep> steps;  ///< What it computes, if it is element-wise.
  std::vector<Node> parts;        ///< What it has replaced. They run on sizes that it refuses.
  /// What lay between the call and its epilogue: an op that only reshapes.
  std::shared_ptr<const Node> reshape;
  bool deferred = false;  ///< A chain that the Concat which reads it runs, in place.
};

struct Model {
  ValueId add_value(std::string name, Declared declared = {});
  ValueId add_constant(std::string name, DType dtype, Shape shape,
                       std::shared_ptr<const Constant> contents);
  /// A constant of the type that has this number in ONNX. If wgk lacks that, it is a foreign value,
  /// and `contents` is not called; else it gets the number of bytes that are expected.
  ValueId add_onnx_constant(
      std::string name, int type, Shape shape,
      const std::function<std::shared_ptr<const Constant>(DType, uint64_t)>& contents);
  const Facts& facts(ValueId value) const { return values[value].facts.value(); }

  /// By value: how many inputs of nodes, and outputs of the model, name it.
  std::vector<int> count_readers() const;
  /// By value: the index of the node that gives it, or -1.
  std::vector<int> find_producers() const;

  std::vector<ValueInfo> values;
  std::vector<Node> nodes;  ///< Each after those that it reads from.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

/// The node's inputs that are not absent.
std::vector<ValueId> present(const std::vector<ValueId>& values);

/// "Conv" for "ai.onnx.Conv". An op of another domain keeps its whole id.
std::string_view onnx_name(std::string_view op_id);

template <class T>
const T* find_named(const std::vector<Named<T>>& items, std::string_view name) {
  for (const Named<T>& item : items) {
    if (item.name == name) return &item.value;
  }
  return nullptr;
}

}  // namespace wgk::graph
