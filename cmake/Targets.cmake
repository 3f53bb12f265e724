# The library, layer by layer, and the program.

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(CURL 7.61 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_path(WGK_PROTOZERO_HEADERS protozero/pbf_reader.hpp REQUIRED)

# What all of wgk's own code is compiled with.
add_library(wgk_internal INTERFACE)
target_include_directories(wgk_internal INTERFACE src include)
target_compile_features(wgk_internal INTERFACE cxx_std_20)
target_link_libraries(wgk_internal INTERFACE fmt::fmt Threads::Threads)
if(MSVC)
  target_compile_options(wgk_internal INTERFACE /W3 /utf-8 /permissive-)
  target_compile_definitions(wgk_internal INTERFACE _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
else()
  target_compile_options(wgk_internal INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                         $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
endif()

# A folder of src/ is a layer. Compiled as one unit, its calls inline and its headers are read once.
function(wgk_add_layer name type)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
  add_library(wgk_${name} ${type} ${sources})
  target_link_libraries(wgk_${name} PRIVATE wgk_internal ${ARGN})
  set_target_properties(wgk_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()

wgk_add_layer(base OBJECT nlohmann_json::nlohmann_json OpenSSL::Crypto)
wgk_add_layer(lang OBJECT)
wgk_add_layer(package OBJECT)
wgk_add_layer(hub OBJECT ${CMAKE_DL_LIBS})
# Only its headers: http.cpp loads libcurl on first use, and keeps <windows.h> to itself.
target_include_directories(wgk_hub SYSTEM PRIVATE
                           $<TARGET_PROPERTY:CURL::libcurl,INTERFACE_INCLUDE_DIRECTORIES>)
set_source_files_properties(src/hub/http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
wgk_add_layer(plan OBJECT)
wgk_add_layer(gpu OBJECT dawn::webgpu_dawn)
wgk_add_layer(runtime OBJECT)
wgk_add_layer(graph OBJECT)
wgk_add_layer(onnx OBJECT)
set_source_files_properties(src/onnx/file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION "${WIN32}")
target_include_directories(wgk_onnx SYSTEM PRIVATE "${WGK_PROTOZERO_HEADERS}")
wgk_add_layer(generate OBJECT)
wgk_add_layer(store OBJECT)
wgk_add_layer(api OBJECT dawn::webgpu_dawn)
target_compile_definitions(wgk_gpu PRIVATE WGK_DAWN_DIGEST="${WGK_DAWN_DIGEST}"
                           WGK_SOFTWARE_ADAPTER="${WGK_USER_CACHE}/software-adapter/icd.json")

add_library(wgk SHARED)
add_library(wgk::wgk ALIAS wgk)
target_include_directories(wgk PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(wgk PUBLIC cxx_std_20)
target_link_libraries(wgk PRIVATE wgk_internal wgk_base wgk_lang wgk_package wgk_plan wgk_gpu
                                  wgk_runtime wgk_graph wgk_onnx wgk_generate wgk_hub wgk_store wgk_api)
set_target_properties(wgk PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)

include(cmake/Embedding.cmake)
include(cmake/Kernels.cmake)

wgk_add_layer(report STATIC wgk_cases wgk)
wgk_embed(wgk_report src/report/assets wgk::report::asset_files)
wgk_add_layer(toolchain STATIC wgk_cases wgk)
wgk_embed(wgk_toolchain src/toolchain/starter wgk::toolchain::starter_files)
wgk_embed(wgk_toolchain schemas wgk::toolchain::schema_files)
wgk_add_layer(cli STATIC wgk_report wgk_toolchain wgk_cases wgk CLI11::CLI11)
target_compile_definitions(wgk_cli PRIVATE WGK_VERSION="${PROJECT_VERSION}")
add_executable(wgk_program src/main.cpp)
target_link_libraries(wgk_program PRIVATE wgk_internal wgk_cli)
set_target_properties(wgk_program PROPERTIES OUTPUT_NAME wgk)
