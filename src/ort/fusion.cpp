#include "ort/fusion.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "ort/expansion.h"

namespace wgk::ort {
namespace {

struct Activation {
  std::string name;
  Value::List parameters;
};

std::optional<Activation> clip_activation(const Step& clip, const Model& model) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::array bounds{-kInfinity, kInfinity};
  for (const auto& [port, value] : std::span(clip.inputs).subspan(1)) {
    const ValueInfo& bound = model.values.at(value);
    if (!bound.data || std::isnan(bound.numbers().at(0))) return std::nullopt;
    bounds[port == "min" ? 0 : 1] = bound.numbers()[0];
  }
  return Activation{"Clip", {bounds[0], bounds[1]}};
}

/// The step in FusedConv's words, if it is an activation that FusedConv has.
std::optional<Activation> as_activation(const Step& step, const Model& model) {
  static const std::map<std::string_view, std::vector<std::string_view>> attributes_of{
      {"ai.onnx.Relu", {}},
      {"ai.onnx.Sigmoid", {}},
      {"ai.onnx.Tanh", {}},
      {"ai.onnx.HardSwish", {}},
      {"ai.onnx.Softplus", {}},
      {"ai.onnx.Erf", {}},
      {"ai.onnx.LeakyRelu", {"alpha"}},
      {"ai.onnx.ThresholdedRelu", {"alpha"}},
      {"ai.onnx.Elu", {"alpha"}},
      {"ai.onnx.HardSigmoid", {"alpha", "beta"}},
      {"com.microsoft.QuickGelu", {"alpha"}}};
  if (step.op_id == "ai.onnx.Clip") return clip_activation(step, model);
  if (step.op_id == "ai.onnx.Gelu") {
    const Json attributes{Value(step.call.attributes)};
    return Activation{"Gelu", {attributes.string_or("approximate", "none") == "tanh" ? 1 : 0}};
  }
  const auto found = attributes_of.find(step.op_id);
  if (found == attributes_of.end()) return std::nullopt;
  Activation activation{step.op->planner.manifest().name};
  for (const std::string_view name : found->second) {
    // ONNX Runtime has filled in the defaults.
    const Value* value = find_named(step.call.attributes, name);
    if (value == nullptr) return std::nullopt;
    activation.parameters.push_back(*value);
  }
  return activation;
}

/// Takes the steps in order, and lets each absorb the one before it in the data flow. The fused
/// step stands where the later one stood, since a residual may not exist any earlier.
class Fuser {
 public:
  Fuser(const std::vector<Step>& steps, const std::vector<std::string>& outputs, const Model& model,
        Catalog& catalog)
      : model_(model), catalog_(catalog) {
    for (const std::string& output : outputs) ++readers_[output];
    for (const Step& step : steps) {
      for (const Operand& input : step.inputs) ++readers_[input.value];
    }
  }

  void add(Step step) {
    if (step.op_id == "ai.onnx.Mul") fuse_silu(step);
    if (step.op_id == "ai.onnx.Add") fuse_residual(step);
    if (auto activation = as_activation(step, model_)) fuse_activation(step, *activation);
    if (step.op_id == kFusedConv) fuse_expansion(step);
    for (const Operand& output : step.outputs) producers_[output.value] = steps_.size();
    steps_.emplace_back(std::move(step));
  }

  std::vector<Step> finish() && {
    std::vector<Step> steps;
    for (std::optional<Step>& step : steps_) {
      if (step) steps.push_back(std::move(*step));
    }
    return steps;
  }

 private:
  /// The step that makes `value`, if it has this op and only one step reads the value.
  std::optional<Step>* sole_source(const std::string& value, std::string_view op_id) {
    const auto found = producers_.find(value);
    if (found == producers_.end() || readers_.at(value) != 1) return nullptr;
    std::optional<Step>& source = steps_[found->second];
    return source->op_id == op_id ? &source : nullptr;
  }

  std::optional<Step>* unactivated_conv(const std::string& value) {
    std::optional<Step>* conv = sole_source(value, kFusedConv);
    return conv && !find_named((*conv)->call.attributes, "activation") ? conv : nullptr;
  }

  /// Makes `later` into `fused`, which does the work of both steps.
  static void absorb(std::optional<Step>& earlier, Step& later, Step fused) {
    fused.nodes = earlier->nodes;
    fused.nodes.insert(fused.nodes.end(), later.nodes.begin(), later.nodes.end());
    fused.outputs[0].value = later.outputs[0].value;
    fused.parts = {std::move(*earlier), std::move(later)};
    earlier.reset();
    later = std::move(fused);
  }

  void fuse_silu(Step& mul) {
    for (size_t side = 0; side < 2; ++side) {
      const std::string x = mul.inputs[1 - side].value;
      std::optional<Step>* sigmoid = sole_source(mul.inputs[side].value, "ai.onnx.Sigmoid");
      if (sigmoid == nullptr || (*sigmoid)->inputs[0].value != x) continue;
      const std::string op_id = "com.microsoft.QuickGelu";
      --readers_[x];
      absorb(*sigmoid, mul,
             {.op_id = op_id,
              .op = catalog_.find(op_id),
              .inputs = {{"X", x}},
              .outputs = {{"Y", ""}},
              .call = {.attributes = {{"alpha", 1}}, .outputs = {"Y"}}});
      return;
    }
  }

  /// As far as is known. Sizes that vary are the package's to check, when they come.
  bool may_have_one_shape(const std::string& a, const std::string& b) const {
    return std::ranges::equal(model_.values.at(a).shape.value(), model_.values.at(b).shape.value(),
                              [](int64_t x, int64_t y) { return x == y || x < 0 || y < 0; });
  }

  void fuse_residual(Step& add) {
    if (!may_have_one_shape(add.inputs[0].value, add.inputs[1].value)) return;
    for (size_t side = 0; side < 2; ++side) {
      std::optional<Step>* conv = unactivated_conv(add.inputs[side].value);
      if (conv == nullptr || find_named((*conv)->inputs, "zResidual")) continue;
      Step fused = **conv;
      fused.inputs.push_back({"zResidual", add.inputs[1 - side].value});
      absorb(*conv, add, std::move(fused));
      return;
    }
  }

  void fuse_activation(Step& step, const Activation& activation) {
    std::optional<Step>* conv = unactivated_conv(step.inputs[0].value);
    if (conv == nullptr) return;
    Step fused = **conv;
    fused.call.attributes.push_back({"activation", activation.name});
    if (!activation.parameters.empty()) {
      fused.call.attributes.push_back({"activation_params", activation.parameters});
    }
    absorb(*conv, step, std::move(fused));
  }

  /// Only once the step has its activation: before that, an Add or one may yet follow.
  void fuse_expansion(Step& conv) {
    if (!find_named(conv.call.attributes, "activation")) return;
    std::optional<Step>* first = sole_source(*find_named(conv.inputs, "x"), kFusedConv);
    if (first == nullptr) return;
    if (auto fused = as_expand_depthwise(**first, conv, model_, catalog_)) {
      absorb(*first, conv, std::move(*fused));
    }
  }

  const Model& model_;
  Catalog& catalog_;
  std::unordered_map<std::string, size_t> readers_;
  std::unordered_map<std::string, size_t> producers_;
  std::vector<std::optional<Step>> steps_;  // Unset where one was absorbed.
};

}  // namespace

std::vector<Step> fuse(std::vector<Step> steps, const std::vector<std::string>& outputs,
                       const Model& model, Catalog& catalog) {
  Fuser fuser(steps, outputs, model, catalog);
  for (Step& step : steps) fuser.add(std::move(step));
  return std::move(fuser).finish();
}

}  // namespace wgk::ort
