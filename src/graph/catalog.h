// The packages that a model can use.
#pragma once

#include <map>

#include "graph/rules.h"
#include "runtime/kernel_state.h"

namespace wgk::graph {

/// The package that runs a chain of element-wise steps, and copies through views.
inline constexpr const char* kChainOp = "wgk.Chain";

/// A package on a device.
struct Op {
  runtime::KernelState& state() const { return runtime::Access::state(kernel); }
  const package::Manifest& manifest() const { return state().manifest(); }
  size_t input_count() const;

  Kernel kernel;
  std::shared_ptr<const Rules> rules;
  bool bundled = false;  ///< Only then may other packages' fusions replace its calls.
};

class Catalog {
 public:
  using Load = std::function<Kernel(const std::string& package)>;
  /// A rule, with the id of the package that has it.
  using OwnedRule = std::pair<std::string, const Rule*>;

  /// The bundled packages, each loaded when it is first needed, and `extra` ones, which take the
  /// place of any with the same op id.
  explicit Catalog(Load load, const std::vector<std::string>& extra = {});

  bool has(const std::string& op_id) const { return rules_.contains(op_id); }
  bool has_extra(const std::string& op_id) const;
  /// Null if no package has this op id.
  std::shared_ptr<const Op> find(const std::string& op_id);
  /// The catalog's own if it is this very kernel; else one that takes part in no fusion.
  std::shared_ptr<const Op> op_of(const Kernel& kernel);
  /// The rules whose last node is of this op, those of extra packages first.
  const std::vector<OwnedRule>& rules_ending_in(const std::string& op_id);

 private:
  Load load_;
  std::map<std::string, std::shared_ptr<const Rules>> rules_;  // Of every package.
  std::map<std::string, std::shared_ptr<const Op>> ops_;
  std::map<std::string, std::vector<OwnedRule>> by_last_op_;
};

}  // namespace wgk::graph
