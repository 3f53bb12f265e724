#include "ort/expansion.h"

#include <algorithm>
#include <iterator>
#include <string_view>

namespace wgk::ort {
namespace {

constexpr const char* kExpandDepthwise = "wgk.ExpandDepthwise";

/// Null unless the convolution is 2-D, has no residual, and its weights have a known shape.
const Shape* plain_weight_shape(const Step& conv, const Model& model) {
  const ValueInfo& w = model.values.at(*find_named(conv.inputs, "w"));
  const bool plain = w.has_fixed_shape() && w.shape->size() == 4 &&
                     find_named(conv.inputs, "zResidual") == nullptr;
  return plain ? &*w.shape : nullptr;
}

bool is_pointwise(const Step& conv, const Model& model) {
  const Values& attributes = conv.call.attributes;
  const auto all_are = [&](std::string_view name, int64_t wanted) {
    return std::ranges::all_of(integers_of(attributes, name),
                               [=](int64_t value) { return value == wanted; });
  };
  const Shape* w = plain_weight_shape(conv, model);
  return w != nullptr && (*w)[2] == 1 && (*w)[3] == 1 && integer_or(attributes, "group", 1) == 1 &&
         all_are("strides", 1) && all_are("pads", 0);
}

bool is_depthwise(const Step& conv, const Model& model) {
  const Shape* w = plain_weight_shape(conv, model);
  return w != nullptr && (*w)[1] == 1 && integer_or(conv.call.attributes, "group", 1) == (*w)[0];
}

/// Empty if it has none.
std::string activation_of(const Step& conv) {
  std::string text;
  for (const std::string_view name : {"activation", "activation_params"}) {
    const Value* value = find_named(conv.call.attributes, name);
    if (value != nullptr) text += Json(*value).dump_line();
  }
  return text;
}

}  // namespace

std::optional<Step> as_expand_depthwise(const Step& first, const Step& second, const Model& model,
                                        Catalog& catalog) {
  // Whoever supplies a FusedConv of their own expects it to run.
  if (!first.op->bundled || !is_pointwise(first, model) || !is_depthwise(second, model) ||
      activation_of(first) != activation_of(second)) {
    return std::nullopt;
  }
  Step fused = second;
  fused.op_id = kExpandDepthwise;
  fused.op = catalog.find(kExpandDepthwise);
  fused.inputs = first.inputs;
  for (Operand& input : fused.inputs) {
    if (input.name != "x") input.name = input.name == "w" ? "expandW" : "expandBias";
  }
  std::ranges::copy_if(second.inputs, std::back_inserter(fused.inputs),
                       [](const Operand& input) { return input.name != "x"; });
  std::erase_if(fused.call.attributes, [](const auto& attribute) {
    return attribute.name == "group" || attribute.name == "kernel_shape";
  });
  fused.call.attributes.push_back({"only_if_faster", 1});
  return fused;
}

}  // namespace wgk::ort
