#include "graph/model.h"

#include "base/dtypes.h"
#include "graph/host.h"

#include <algorithm>

namespace wgk::graph {

bool is_fixed(const Shape& shape) {
  return std::ranges::all_of(shape, [](int64_t size) { return size >= 0; });
}

std::shared_ptr<const Constant> Constant::of(std::vector<std::byte> bytes) {
  const auto owned = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
  return std::make_shared<const Constant>(
      Constant{[owned](const Reader& use) { use(*owned); }, owned->size()});
}

ValueId Model::add_value(std::string name, Declared declared) {
  values.push_back({std::move(name), std::move(declared)});
  return static_cast<ValueId>(values.size() - 1);
}

ValueId Model::add_constant(std::string name, DType dtype, Shape shape,
                            std::shared_ptr<const Constant> contents) {
  const ValueId value = add_value(std::move(name), {dtype, shape});
  values[value].on_host = !contents->tensor;
  values[value].constant = std::move(contents);
  values[value].facts = {dtype, std::move(shape)};
  return value;
}

ValueId Model::add_onnx_constant(
    std::string name, int type, Shape shape,
    const std::function<std::shared_ptr<const Constant>(DType, uint64_t)>& contents) {
  const std::string_view nibbles = type == 21 ? "uint4" : type == 22 ? "int4" : "";
  const std::optional<DType> dtype = nibbles.empty() ? dtype_from_onnx(type) : DType::Uint8;
  if (!dtype) return add_value(std::move(name), {.foreign = true});
  check_shape(shape);
  if (!nibbles.empty()) {
    if (shape.empty() || shape.back() % 2 != 0) shape = {product_of(shape) + 1};
    shape.back() /= 2;
  }
  const auto bytes = contents(*dtype, element_count(shape) * host_bytes(*dtype));
  const ValueId value = add_constant(std::move(name), *dtype, std::move(shape), bytes);
  values[value].nibbles = nibbles;
  return value;
}

std::vector<int> Model::count_readers() const {
  std::vector<int> readers(values.size());
  for (const ValueId output : outputs) ++readers[output];
  for (const Node& node : nodes) {
    for (const ValueId input : present(node.inputs)) ++readers[input];
    for (const auto& input : node.host_inputs) ++readers[input.value];
  }
  return readers;
}

std::vector<int> Model::find_producers() const {
  std::vector<int> producers(values.size(), -1);
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const ValueId output : present(nodes[i].outputs)) producers[output] = static_cast<int>(i);
  }
  return producers;
}

std::vector<ValueId> present(const std::vector<ValueId>& values) {
  std::vector<ValueId> result = values;
  std::erase(result, kAbsent);
  return result;
}

std::string_view onnx_name(std::string_view op_id) {
  constexpr std::string_view kDomain = "ai.onnx.";
  return op_id.starts_with(kDomain) ? op_id.substr(kDomain.size()) : op_id;
}

}  // namespace wgk::graph
