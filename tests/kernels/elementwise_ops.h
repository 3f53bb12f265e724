// Finds the element-wise ops and their functions, so that no test keeps a list of them.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "package/package.h"

namespace wgk::test {

/// The bundled ops that can be a step of a chain, or are a formula.
inline const std::vector<std::string>& elementwise_ops() {
  static const auto ops = [] {
    std::vector<std::string> ids = package::bundled_ops();
    std::erase_if(ids, [](const std::string& id) {
      const auto source = package::bundled_source(id);
      return !source->read("function.wgsl") &&
             source->read("manifest.json").value().find("common/formula.json") == std::string::npos;
    });
    return ids;
  }();
  return ops;
}

/// Clip's bounds have one element, and either may be absent.
inline bool is_bound(const std::string& input) { return input == "min" || input == "max"; }

/// The functions that a chain may call, with their numbers of parameters.
inline std::map<std::string, int64_t> chain_functions() {
  const std::string table = package::common_part("common/chain-functions.wgsl.jinja").value();
  lang::Budget budget;
  const Json arities = Json::parse(lang::Template::parse(table + "{{ arities | tojson }}", "table")
                                       .render(lang::ObjectScope(budget, {})),
                                   "table");
  std::map<std::string, int64_t> functions;
  for (const Json& arity : arities.members()) functions[arity.key()] = arity.integer();
  return functions;
}

inline std::string op_name(const testing::TestParamInfo<std::string>& op) {
  const std::string name = op.param.substr(op.param.rfind('.') + 1);
  return op.param.starts_with("ai.onnx.") ? name : "Contrib" + name;
}

}  // namespace wgk::test
