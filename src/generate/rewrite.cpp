#include "generate/rewrite.h"

#include <algorithm>
#include <set>

#include "graph/host.h"
#include "graph/passes.h"

namespace wgk::generate {
namespace {

using graph::kAbsent;
using graph::Model;
using graph::Node;
using graph::ValueId;

constexpr std::string_view kAttention = "com.microsoft.GroupQueryAttention";
// Some of its inputs.
constexpr size_t kPastKey = 3;
constexpr size_t kPastValue = 4;
constexpr size_t kLengths = 5;
constexpr size_t kTotal = 6;
constexpr size_t kBias = 10;

bool is_one_of(const Node& node, std::initializer_list<std::string_view> ops) {
  return std::ranges::count(ops, graph::onnx_name(node.op)) > 0;
}

}  // namespace

void keep_last_position(Model& model, ValueId logits) {
  const std::vector<int> producers = model.find_producers();
  const std::vector<int> readers = model.count_readers();
  const auto varies = [&](ValueId value) {
    return !model.values[value].constant &&
           (producers[value] < 0 || !is_one_of(model.nodes[producers[value]], {"Constant"}));
  };
  const auto integers = [&](int64_t number) {
    return model.add_constant("last", DType::Int64, {1},
                              graph::Constant::of(graph::bytes_of(DType::Int64, {number})));
  };
  const auto slice = [&](ValueId from, ValueId to) {
    return Node{{"last position"},
                "ai.onnx.Slice",
                13,
                {from, integers(-1), integers(INT32_MAX), integers(1)},
                {to}};
  };

  // Back through the casts and the soft cap, to the head.
  for (ValueId value = logits; producers[value] >= 0 && readers[value] == 1;) {
    Node& node = model.nodes[producers[value]];
    if (is_one_of(node, {"MatMul", "com.microsoft.MatMulNBits"}) && !node.inputs.empty()) {
      const ValueId last = model.add_value("last position");
      model.nodes.insert(model.nodes.begin() + producers[value],
                         slice(std::exchange(node.inputs[0], last), last));
      model.values[logits].declared.is_hint = true;
      model.values[logits].declared.shape.reset();
      return;
    }
    std::vector<ValueId> inputs = graph::present(node.inputs);
    std::erase_if(inputs, std::not_fn(varies));
    if (inputs.size() != 1 || !is_one_of(node, {"Cast", "Identity", "Add", "Mul", "Div", "Tanh"}))
      break;
    value = inputs[0];
  }
  const ValueId last = model.add_value(model.values[logits].name);
  model.nodes.push_back(slice(logits, last));
  std::ranges::replace(model.outputs, logits, last);
}

void keep_whole_caches(Model& model) {
  for (Node& node : model.nodes) {
    for (auto& [name, value] : node.attributes) {
      if (node.op == kAttention && name == "sliding_window_cache") value = 0;
    }
  }
}

std::optional<int64_t> keep_short_rotations(Model& model) {
  const std::vector<int> producers = model.find_producers();
  const auto choice = std::ranges::find_if(model.nodes, [&](const Node& node) {
    return is_one_of(node, {"If"}) && node.inputs.size() == 1 && node.inputs[0] != kAbsent &&
           producers[node.inputs[0]] >= 0 &&
           is_one_of(model.nodes[producers[node.inputs[0]]], {"Greater"});
  });
  if (choice == model.nodes.end()) return std::nullopt;
  std::vector<ValueId> tables;  // The cosines and the sines.
  for (const auto& [branch, table] : choice->tensor_attributes) {
    const auto& facts = model.values[table].facts;
    if (branch == "else_branch" && facts && facts->shape.size() == 2) tables.push_back(table);
  }
  if (tables.size() != 2 || graph::present(choice->outputs).size() != 2) return std::nullopt;
  const Node sines{choice->names, "ai.onnx.Identity", 13, {tables[1]}, {choice->outputs[1]}};
  *choice = {choice->names, "ai.onnx.Identity", 13, {tables[0]}, {choice->outputs[0]}};
  model.nodes.insert(choice, sines);
  return model.facts(tables[0]).shape[0];
}

bool takes_spare_room(const Model& model, ValueId mask, const std::vector<ValueId>& caches) {
  const std::set<size_t> for_caches{kPastKey, kPastValue};
  const std::set<size_t> for_masks{kLengths, kTotal, kBias};
  std::set<ValueId> from_mask{mask};
  for (const Node& node : model.nodes) {
    const bool attends = node.op == kAttention;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (std::ranges::count(caches, node.inputs[i]) > 0 && !(attends && for_caches.contains(i)))
        return false;
      if (node.inputs[i] == kAbsent || !from_mask.contains(node.inputs[i])) continue;
      if (attends ? !for_masks.contains(i) : is_one_of(node, {"Range", "Trilu", "Slice"}))
        return false;
      if (!attends) from_mask.insert(node.outputs.begin(), node.outputs.end());
    }
  }
  return mask != kAbsent && std::ranges::none_of(model.outputs, [&](ValueId output) {
           return from_mask.contains(output);
         });
}

bool replace_mask_by_lengths(Model& model, ValueId mask) {
  Model changed = model;
  const ValueId lengths = changed.add_value("lengths");
  changed.values[lengths].declared = model.values[mask].declared;
  graph::Declared& declared = changed.values[lengths].declared;
  if (!declared.shape || declared.shape->empty()) return false;
  declared.dtype = DType::Int32;
  declared.shape->resize(1);
  for (Node& node : changed.nodes) {
    if (node.op != kAttention || node.inputs.size() <= kTotal) continue;
    node.inputs[kLengths] = lengths;
    node.inputs[kTotal] = kAbsent;
  }
  graph::prune(changed);
  if (changed.count_readers()[mask] > 0) return false;
  std::ranges::replace(changed.inputs, mask, lengths);
  model = std::move(changed);
  return true;
}

}  // namespace wgk::generate
