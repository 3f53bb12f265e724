#include "ort/import.h"

#include <unordered_map>

#include "base/dtypes.h"
#include "base/fail.h"

namespace wgk::ort {
namespace {

using graph::ValueId;

graph::Declared declared_of(const Ort::ConstValueInfo& value) {
  const OrtTypeInfo* type = nullptr;
  const Ort::Status typed(Ort::GetApi().GetValueInfoTypeInfo(value, &type));
  if (!typed.IsOK() || type == nullptr) return {};
  if (Ort::ConstTypeInfo(type).GetONNXType() != ONNX_TYPE_TENSOR) return {.foreign = true};
  const auto tensor = Ort::ConstTypeInfo(type).GetTensorTypeAndShapeInfo();
  graph::Declared declared{dtype_from_onnx(tensor.GetElementType())};
  declared.foreign = !declared.dtype;
  if (!tensor.HasShape()) return declared;
  for (int64_t& size : declared.shape.emplace(tensor.GetShape()))
    size = std::max(size, graph::kAnySize);
  return declared;
}

template <class T>
Value read_scalar(const Ort::ConstOpAttr& attribute) {
  T value{};
  Ort::ThrowOnError(attribute.GetValue(value));
  return value;
}

template <class T>
Value read_list(const Ort::ConstOpAttr& attribute) {
  std::vector<T> values;
  Ort::ThrowOnError(attribute.GetValueArray(values));
  return Value::List(values.begin(), values.end());
}

class Importer {
 public:
  graph::Model run(const Ort::ConstGraph& graph, const Ort::ConstNode& fused) && {
    for (const Ort::ConstNode& node : graph.GetNodes()) add_node(node);
    model_.outputs = values_of(fused != nullptr ? fused.GetOutputs() : graph.GetOutputs());
    if (fused != nullptr) {
      model_.inputs = values_of(fused.GetInputs());
    } else {
      // Those of an outer graph are inputs too.
      const std::vector<int> producers = model_.find_producers();
      for (ValueId value = 0; value < std::ssize(producers); ++value) {
        if (producers[value] < 0 && !model_.values[value].constant) model_.inputs.push_back(value);
      }
    }
    return std::move(model_);
  }

 private:
  ValueId add_tensor(std::string name, const Ort::ConstValue& tensor, bool borrowed) {
    const Ort::TensorTypeAndShapeInfo type = tensor.GetTensorTypeAndShapeInfo();
    return model_.add_onnx_constant(
        std::move(name), type.GetElementType(), type.GetShape(), [&](DType, uint64_t size) {
          const std::span bytes(static_cast<const std::byte*>(tensor.GetTensorRawData()), size);
          const graph::Constant lent{[bytes](const auto& use) { use(bytes); }, size, true};
          return borrowed ? std::make_shared<const graph::Constant>(lent)
                          : graph::Constant::of({bytes.begin(), bytes.end()});
        });
  }

  ValueId value_of(const Ort::ConstValueInfo& value) {
    if (value == nullptr) return graph::kAbsent;
    const auto [entry, is_new] = ids_.try_emplace(value.GetName());
    if (!is_new) return entry->second;
    if (!value.IsConstantInitializer()) {
      return entry->second = model_.add_value(entry->first, declared_of(value));
    }
    Ort::ConstValue constant;
    Ort::ThrowOnError(value.GetInitializer(constant));
    return entry->second = add_tensor(entry->first, constant, true);
  }

  std::vector<ValueId> values_of(const std::vector<Ort::ConstValueInfo>& values) {
    std::vector<ValueId> ids(values.size());
    std::ranges::transform(values, ids.begin(), std::bind_front(&Importer::value_of, this));
    return ids;
  }

  void add_attribute(const Ort::ConstOpAttr& attribute, graph::Node& node) {
    static const std::map<OrtOpAttrType, Value (*)(const Ort::ConstOpAttr&)> readers{
        {ORT_OP_ATTR_INT, read_scalar<int64_t>},
        {ORT_OP_ATTR_INTS, read_list<int64_t>},
        {ORT_OP_ATTR_FLOAT, read_scalar<float>},
        {ORT_OP_ATTR_FLOATS, read_list<float>},
        {ORT_OP_ATTR_STRING, read_scalar<std::string>},
        {ORT_OP_ATTR_STRINGS, read_list<std::string>}};
    const std::string name = attribute.GetName();
    OrtOpAttrType type = ORT_OP_ATTR_UNDEFINED;
    const Ort::Status typed(Ort::GetApi().OpAttr_GetType(attribute, &type));
    Ort::Value tensor;
    if (const auto reader = readers.find(type); reader != readers.end()) {
      node.attributes.push_back({name, reader->second(attribute)});
    } else if (type == ORT_OP_ATTR_TENSOR &&
               attribute.GetTensorAttributeAsOrtValue(tensor).IsOK()) {
      node.tensor_attributes.push_back({name, add_tensor(name, tensor.GetConst(), false)});
    } else {
      node.obstacle = fmt::format("its attribute {} is a graph or the like", name);
    }
  }

  void add_node(const Ort::ConstNode& source) {
    const std::string domain = source.GetDomain();
    const std::string type = source.GetOperatorType();
    graph::Node node{.names = {source.GetName()},
                     .op = (domain.empty() ? "ai.onnx" : domain) + "." + type,
                     .opset = source.GetSinceVersion(),
                     .inputs = values_of(source.GetInputs()),
                     .outputs = values_of(source.GetOutputs()),
                     .captures = values_of(source.GetImplicitInputs())};
    const std::vector<ValueId> outputs = graph::present(node.outputs);
    if (node.names[0].empty() && !outputs.empty()) node.names[0] = model_.values[outputs[0]].name;
    if (const auto schema = Ort::GetOpSchema(type.c_str(), node.opset, domain.c_str());
        schema != nullptr) {
      for (size_t i = 0; i < schema.GetNumInputs(); ++i)
        node.input_names.push_back(schema.GetInputName(i));
      for (size_t i = 0; i < schema.GetNumOutputs(); ++i)
        node.output_names.push_back(schema.GetOutputName(i));
    }
    for (const Ort::ConstOpAttr& attribute : source.GetAttributes()) add_attribute(attribute, node);
    if (const std::string owner = source.GetEpName(); !owner.empty() && owner != kProviderName) {
      node.obstacle = owner + " has taken it";
    }
    model_.nodes.push_back(std::move(node));
  }

  graph::Model model_;
  std::unordered_map<std::string, ValueId> ids_;
};

}  // namespace

graph::Model import_graph(const OrtGraph* graph, const OrtNode* fused) {
  return Importer().run(Ort::ConstGraph(graph), Ort::ConstNode(fused));
}

}  // namespace wgk::ort
