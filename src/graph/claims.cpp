#include "graph/claims.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <thread>

#include "base/fail.h"
#include "base/text.h"
#include "graph/analyse.h"
#include "plan/numbers.h"

namespace wgk::graph {
namespace {

using Group = std::vector<size_t>;

constexpr const char* kUnprofitable = "its stretch would not repay its copies to and from the GPU";

// What a stretch is expected to cost. The CPU's figures are about the best that ONNX Runtime
// reaches, and the GPU's those of a modest one, so that a doubt goes to the CPU.
constexpr double kCoreFlops = 60e9;
constexpr double kCpuBytesPerSecond = 50e9;
constexpr double kGpuFlops = 5e12;
constexpr double kGpuBytesPerSecond = 300e9;
constexpr double kDispatchSeconds = 5e-6;
constexpr double kRoundTripSeconds = 150e-6;
constexpr double kCopiedBytesPerSecond = 4e9;
/// A stretch also cuts through the CPU's own fusions and layouts.
constexpr double kLeastGain = 2;
/// Stands for a size that varies, other than the batch. Costs and copies grow alike with it.
constexpr int64_t kNominalSize = 32;

Shape nominal_shape(const Facts& facts) {
  Shape shape = facts.shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 0) shape[axis] = axis == 0 ? 1 : kNominalSize;
  }
  return shape;
}

double nominal_bytes(const ValueInfo& value) {
  if (!value.facts) return 0;
  const Shape shape = nominal_shape(*value.facts);
  return std::accumulate(shape.begin(), shape.end(),
                         static_cast<double>(host_bytes(value.facts->dtype)), std::multiplies());
}

double nominal_flops(const Model& model, const Node& call) {
  const Op& op = *call.call->op;
  if (!op.rules->flops) return 0;
  lang::Object shapes;
  const auto add = [&](size_t port, ValueId value) {
    if (value == kAbsent) return;
    shapes.emplace_back(op.manifest().ports[port].name,
                        plan::shape_value(nominal_shape(model.facts(value))));
  };
  for (size_t port = 0; port < call.inputs.size(); ++port) add(port, call.inputs[port]);
  for (size_t i = 0; i < call.outputs.size(); ++i) add(call.call->output_ports[i], call.outputs[i]);
  RuleScope scope;
  scope.set("shapes", lang::Value::merged(std::move(shapes)));
  scope.set("attrs", lang::Value::from(Value(call.attributes)));
  return op.rules->flops->evaluate(scope).as_number();
}

/// The nodes as a model of their own, with the same values.
Model stretch_of(const Model& model, const Group& group) {
  Model part{.values = model.values};
  std::vector<int> reads(model.values.size());
  std::vector<bool> known(model.values.size());
  for (const size_t index : group) {
    const Node& node = part.nodes.emplace_back(model.nodes[index]);
    for (const ValueId input : present(node.inputs)) {
      ++reads[input];
      if (!known[input] && !model.values[input].constant) part.inputs.push_back(input);
      known[input] = true;
    }
    for (const ValueId output : present(node.outputs)) known[output] = true;
  }
  std::vector<int> readers = model.count_readers();
  for (const Node& node : model.nodes) {
    for (const ValueId captured : node.captures) ++readers[captured];
  }
  for (const Node& node : part.nodes) {
    for (const ValueId output : present(node.outputs)) {
      if (readers[output] > reads[output]) part.outputs.push_back(output);
    }
  }
  return part;
}

/// Of an analysed stretch.
bool pays(const Model& stretch) {
  const auto bytes_of_all = [&](const std::vector<ValueId>& values) {
    double bytes = 0;
    for (const ValueId value : present(values)) bytes += nominal_bytes(stretch.values[value]);
    return bytes;
  };
  const double cores = std::max(1U, std::thread::hardware_concurrency());
  double cpu = 0;
  double gpu = kRoundTripSeconds + (bytes_of_all(stretch.inputs) + bytes_of_all(stretch.outputs)) /
                                       kCopiedBytesPerSecond;
  for (const Node& node : stretch.nodes) {
    if (!node.call) continue;
    const double flops = nominal_flops(stretch, node);
    const double bytes = bytes_of_all(node.inputs) + bytes_of_all(node.outputs);
    cpu += std::max(flops / (cores * kCoreFlops), bytes / kCpuBytesPerSecond);
    gpu += kDispatchSeconds + std::max(flops / kGpuFlops, bytes / kGpuBytesPerSecond);
  }
  return cpu > kLeastGain * gpu;
}

/// The claimed nodes that hang together and have as many detours through the CPU before them.
std::vector<Group> find_stretches(const Model& model, const std::vector<std::string>& reasons) {
  const std::vector<int> producers = model.find_producers();
  std::vector<size_t> stages(model.nodes.size());
  std::vector<size_t> leaders(model.nodes.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](size_t node) {
    while (leaders[node] != node) node = leaders[node] = leaders[leaders[node]];
    return node;
  };
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    std::vector<size_t> sources;
    for (const auto* values : {&model.nodes[i].inputs, &model.nodes[i].captures}) {
      for (const ValueId value : present(*values)) {
        if (producers[value] >= 0) sources.push_back(producers[value]);
      }
    }
    for (const size_t source : sources) {
      const bool leaves = reasons[source].empty() && !reasons[i].empty();
      stages[i] = std::max(stages[i], stages[source] + (leaves ? 1 : 0));
    }
    for (const size_t source : sources) {
      if (reasons[i].empty() && reasons[source].empty() && stages[source] == stages[i]) {
        leaders[leader_of(source)] = leader_of(i);
      }
    }
  }
  std::map<size_t, Group> by_leader;
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    if (reasons[i].empty()) by_leader[leader_of(i)].push_back(i);
  }
  std::vector<Group> stretches;
  stretches.reserve(by_leader.size());
  for (auto& [leader, group] : by_leader) stretches.push_back(std::move(group));
  return stretches;
}

/// Gives a reason to each node of the stretch that should stay on the CPU. False if none should.
bool decline_some(const Model& model, const Group& group, Catalog& catalog, Greed greed,
                  std::vector<std::string>& reasons) {
  // On its own it knows less: what another stretch works out on the host is now an input.
  Model stretch = stretch_of(model, group);
  const std::vector<Refusal> refusals = analyse(stretch, catalog);
  for (const Refusal& refusal : refusals) reasons[group[refusal.node]] = refusal.reason;
  if (!refusals.empty()) return true;
  if (greed == Greed::All || pays(stretch)) return false;
  for (const size_t node : group) reasons[node] = kUnprofitable;
  return true;
}

}  // namespace

Claims claim(const Model& model, Catalog& catalog, Greed greed) {
  std::vector<std::string> reasons(model.nodes.size());
  Model whole = model;
  const std::vector<Refusal> refusals = analyse(whole, catalog);
  for (const Refusal& refusal : refusals) reasons[refusal.node] = refusal.reason;

  Claims claims;
  if (refusals.empty() && greed != Greed::WhatPays && !model.nodes.empty()) {
    Group& all = claims.groups.emplace_back(model.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    return claims;
  }
  for (bool changed = true; std::exchange(changed, false);) {
    claims.groups = find_stretches(model, reasons);
    for (const Group& group : claims.groups)
      changed |= decline_some(model, group, catalog, greed, reasons);
  }
  for (size_t i = 0; i < reasons.size(); ++i) {
    const Node& node = model.nodes[i];
    if (!reasons[i].empty()) claims.declined.push_back({node.names.at(0), node.op, reasons[i]});
  }
  return claims;
}

std::string summary_of(const std::vector<Declined>& declined, size_t nodes) {
  constexpr size_t kMostReasons = 6;
  std::map<std::string, std::set<std::string>> ops_by_reason;
  for (const Declined& node : declined) ops_by_reason[node.reason].emplace(onnx_name(node.op));
  const auto unprofitable = std::ranges::count(declined, kUnprofitable, &Declined::reason);
  ops_by_reason.erase(kUnprofitable);
  std::vector<std::pair<std::string, std::set<std::string>>> reasons(ops_by_reason.begin(),
                                                                     ops_by_reason.end());
  std::ranges::stable_sort(reasons, std::greater(),
                           [](const auto& entry) { return entry.second.size(); });

  std::string text = fmt::format("{} of {} nodes stay on the CPU", declined.size(), nodes);
  for (const auto& [reason, ops] :
       std::span(reasons).first(std::min(reasons.size(), kMostReasons))) {
    text += fmt::format("; {}: {}", list_text(ops, std::identity()),
                        reason.substr(0, reason.find('\n')));
  }
  if (unprofitable > 0)
    text += fmt::format("; {} would not repay their copies to and from the GPU", unprofitable);
  return text + ". wgk.ort.report() lists each";
}

}  // namespace wgk::graph
