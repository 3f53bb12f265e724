#include "graph/catalog.h"

#include <algorithm>

namespace wgk::graph {
namespace {

const std::map<std::string, std::shared_ptr<const Rules>>& bundled_rules() {
  static const auto all = [] {
    std::map<std::string, std::shared_ptr<const Rules>> rules;
    for (const std::string& op_id : package::bundled_ops()) {
      rules[op_id] = std::make_shared<const Rules>(Rules::read(*package::bundled_source(op_id)));
    }
    return rules;
  }();
  return all;
}

}  // namespace

size_t Op::input_count() const {
  return std::ranges::count(manifest().ports, true, &package::Port::is_input);
}

Catalog::Catalog(Load load, const std::vector<std::string>& extra)
    : load_(std::move(load)), rules_(bundled_rules()) {
  for (const std::string& name : extra) {
    const Kernel kernel = load_(name);
    const package::Source& source = runtime::Access::state(kernel).package().source();
    std::shared_ptr<const Rules>& rules = rules_[kernel.op_id()];
    if (!rules || source.read(kRulesFile)) {
      rules = std::make_shared<const Rules>(
          Rules::read(source, &runtime::Access::state(kernel).manifest()));
    } else {
      // It stands for the nodes that its namesake does, but may lack what the fusions count on.
      Rules inherited = *rules;
      inherited.epilogue.reset();
      inherited.opsets.reset();
      inherited.views.clear();
      inherited.idle.reset();
      inherited.channels.reset();
      inherited.inputs.clear();
      inherited.outputs.clear();
      std::erase_if(inherited.replaces, [](const Rule& rule) { return rule.nodes.size() > 1; });
      rules = std::make_shared<const Rules>(std::move(inherited));
    }
    ops_[kernel.op_id()] = std::make_shared<const Op>(Op{kernel, rules});
  }
  for (const bool is_extra : {true, false}) {
    for (const auto& [op_id, rules] : rules_) {
      if (ops_.contains(op_id) != is_extra) continue;
      for (const Rule& rule : rules->replaces) {
        by_last_op_[rule.nodes.back().op].emplace_back(op_id, &rule);
      }
    }
  }
}

bool Catalog::has_extra(const std::string& op_id) const {
  const auto found = ops_.find(op_id);
  return found != ops_.end() && found->second && !found->second->bundled;
}

std::shared_ptr<const Op> Catalog::find(const std::string& op_id) {
  if (!has(op_id)) return nullptr;
  std::shared_ptr<const Op>& op = ops_[op_id];
  if (!op) op = std::make_shared<const Op>(Op{load_(op_id), rules_.at(op_id), true});
  return op;
}

std::shared_ptr<const Op> Catalog::op_of(const Kernel& kernel) {
  const runtime::KernelState& state = runtime::Access::state(kernel);
  if (state.package().source().folder().empty()) {
    auto own = find(kernel.op_id());
    if (own && &own->state() == &state) return own;
  }
  return std::make_shared<const Op>(Op{kernel, std::make_shared<const Rules>()});
}

const std::vector<Catalog::OwnedRule>& Catalog::rules_ending_in(const std::string& op_id) {
  return by_last_op_[op_id];
}

}  // namespace wgk::graph
