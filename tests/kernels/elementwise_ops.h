// Finds the element-wise ops and their functions, so that no test keeps a list of them.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "package/package.h"

namespace wgk::test {

/// The bundled ops that can be a step of a chain.
inline const std::vector<std::string>& elementwise_ops() {
  static const auto ops = [] {
    std::vector<std::string> ids = package::bundled_ops();
    std::erase_if(ids, [](const std::string& id) {
      return !package::bundled_source(id)->read("function.wgsl");
    });
    return ids;
  }();
  return ops;
}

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
  return op.param.substr(op.param.rfind('.') + 1);
}

}  // namespace wgk::test
