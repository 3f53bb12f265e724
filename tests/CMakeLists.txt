find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# A program of the tests in these folders, each folder one unit of the unity build.
function(wgk_add_tests name)
  add_executable(${name})
  foreach(folder IN LISTS ARGN ITEMS support)
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    target_sources(${name} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE WGK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests spend their time in the library, and compile three times as fast like this.
  target_compile_options(${name} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  target_link_libraries(${name} PRIVATE wgk_internal wgk_cases wgk GTest::gmock_main rapidcheck)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_FILTER "-OnSwiftShader.*"
                       PROPERTIES LABELS ${name} TIMEOUT 900)
endfunction()

wgk_add_tests(wgk_unit_tests base lang package plan cases fuzz)  # These need no adapter.
wgk_add_tests(wgk_device_tests kernels)
wgk_add_tests(wgk_runtime_tests gpu runtime)
target_link_libraries(wgk_runtime_tests PRIVATE dawn::webgpu_dawn)
wgk_add_tests(wgk_thread_tests threads)  # Apart, so that ThreadSanitizer has little to build.

if(WGK_BUILD_FUZZER)
  add_executable(wgk_fuzz fuzz/driver/main.cpp fuzz/inputs.cpp fuzz/onnx.cpp fuzz/targets.cpp)
  target_include_directories(wgk_fuzz PRIVATE .)
  target_compile_definitions(wgk_fuzz PRIVATE WGK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(wgk_fuzz PRIVATE wgk_internal wgk_cases wgk -fsanitize=fuzzer)
endif()

# What @huggingface/jinja makes of generated expressions and templates. Without Node.js the test
# that reads it is skipped.
set(oracle "${CMAKE_CURRENT_BINARY_DIR}/oracle")
target_compile_definitions(wgk_unit_tests PRIVATE WGK_JINJA_ORACLE="${oracle}/expected.json")
find_program(NODE node)
find_program(NPM NAMES npm.cmd npm)
if(NODE AND NPM)
  file(GLOB oracle_sources CONFIGURE_DEPENDS lang/oracle/*.json lang/oracle/*.mjs)
  file(MAKE_DIRECTORY "${oracle}")
  add_custom_command(
    OUTPUT "${oracle}/expected.json"
    COMMAND "${CMAKE_COMMAND}" -E copy ${oracle_sources} .
    COMMAND "${NPM}" ci --silent --no-audit --no-fund
    COMMAND "${NODE}" generate.mjs expected.json
    DEPENDS ${oracle_sources}
    WORKING_DIRECTORY "${oracle}"
    VERBATIM)
  add_custom_target(wgk_jinja_oracle DEPENDS "${oracle}/expected.json")
  add_dependencies(wgk_unit_tests wgk_jinja_oracle)
endif()
