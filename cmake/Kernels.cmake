# The bundled packages. The library gets what runs them; their cases and references go into
# wgk_cases, which only the program and the tests link.

set(case_files "(test|bench)\\.json$|\\.npy$")
wgk_embed(wgk kernels wgk::package::embedded_files EXCEPT "${case_files}|\\.(cpp|md)$")

wgk_add_layer(cases STATIC wgk)
wgk_embed(wgk_cases kernels wgk::cases::bundled_case_files ONLY "${case_files}")

# Compiles each kernels/OP/reference.cpp, and the table of them that src/cases/reference.h declares.
function(wgk_add_references target)
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*/reference.cpp")
  set(declarations "")
  set(entries "")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME op)
    string(MAKE_C_IDENTIFIER "${op}" namespace)
    string(TOLOWER "${namespace}" namespace)
    string(APPEND declarations "namespace ${namespace} { OpReference definition(); }\n")
    string(APPEND entries "      {\"${op}\", ${namespace}::definition()},\n")
  endforeach()
  set(table "${PROJECT_BINARY_DIR}/embedded_references.cpp")
  file(CONFIGURE OUTPUT "${table}" @ONLY CONTENT [[
#include "cases/reference.h"

namespace wgk::cases {
@declarations@
const std::map<std::string_view, OpReference>& op_references() {
  static const std::map<std::string_view, OpReference> table{
@entries@  };
  return table;
}
}
]])
  # The table goes first, so that in a unity build its declarations precede the definitions.
  target_sources(${target} PRIVATE "${table}" ${sources})
endfunction()

wgk_add_references(wgk_cases)
