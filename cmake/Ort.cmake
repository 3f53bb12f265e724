# The ONNX Runtime execution provider. It needs only ONNX Runtime's headers, since the program that
# loads it hands it the API. They are the user's if CMake finds them, else fetched with Maven.

option(WGK_BUILD_ORT "Build the ONNX Runtime execution provider" ${PROJECT_IS_TOP_LEVEL})
if(NOT WGK_BUILD_ORT)
  return()
endif()

# pyproject.toml names the oldest ONNX Runtime that wgk supports. Release 1.N has API version N.
file(STRINGS "${PROJECT_SOURCE_DIR}/pyproject.toml" requirement REGEX "onnxruntime>=")
string(REGEX REPLACE ".*onnxruntime>=1\\.([0-9]+).*" "\\1" ort_api "${requirement}")

# The headers are the same for every platform. Android's is the smallest package of ONNX Runtime's
# own that has them, and nothing else of it is kept.
set(ort_release 1.32.0)
set(ort_digest 8e8dbb412ed4939675a157702f0c1e3621b436a645af7f7244536ac20bfad628)
set(ort_home "${WGK_USER_CACHE}/onnxruntime-${ort_release}")

function(wgk_fetch_ort_headers)
  file(LOCK "${ort_home}.lock" GUARD FUNCTION)
  find_program(WGK_MAVEN NAMES mvn.cmd mvn)
  if(EXISTS "${ort_home}" OR NOT WGK_MAVEN)
    return()
  endif()
  message(STATUS "Fetching ONNX Runtime's headers (60 MB) into ${ort_home}")
  set(work "${ort_home}.work")
  set(archive "${work}/onnxruntime-android-${ort_release}.aar")
  file(MAKE_DIRECTORY "${work}")
  execute_process(
    COMMAND "${WGK_MAVEN}" --quiet --batch-mode dependency:copy "-DoutputDirectory=${work}"
            "-Dartifact=com.microsoft.onnxruntime:onnxruntime-android:${ort_release}:aar"
            "-Dmaven.repo.local=${work}/repository"
    WORKING_DIRECTORY "${work}")
  if(EXISTS "${archive}")
    file(SHA256 "${archive}" digest)
  endif()
  if("${digest}" STREQUAL ort_digest)
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${work}" PATTERNS headers)
    file(RENAME "${work}/headers" "${ort_home}")
  else()
    message(STATUS "The download failed, or has the wrong digest")
  endif()
  file(REMOVE_RECURSE "${work}")
endfunction()

find_path(WGK_ORT_HEADERS onnxruntime_c_api.h HINTS "${ort_home}"
          PATH_SUFFIXES onnxruntime onnxruntime/core/session
          DOC "The folder with the headers of ONNX Runtime 1.${ort_api} or later")
if(WGK_ORT_HEADERS)
  file(STRINGS "${WGK_ORT_HEADERS}/onnxruntime_c_api.h" definition REGEX "^#define ORT_API_VERSION")
  string(REGEX MATCH "[0-9]+" found_api "${definition}")
  if(found_api LESS ort_api)
    message(STATUS "Ignoring the headers of ONNX Runtime 1.${found_api} in ${WGK_ORT_HEADERS}")
    unset(WGK_ORT_HEADERS CACHE)
  endif()
endif()
if(NOT WGK_ORT_HEADERS)
  wgk_fetch_ort_headers()
  find_path(WGK_ORT_HEADERS onnxruntime_c_api.h PATHS "${ort_home}" NO_DEFAULT_PATH)
endif()

if(NOT WGK_ORT_HEADERS)
  set(severity WARNING)
  if(SKBUILD)
    set(severity FATAL_ERROR)  # A wheel is expected to have it.
  endif()
  message(${severity} "The execution provider needs the headers of ONNX Runtime 1.${ort_api} or "
                      "later. Install Maven to have them fetched, name their folder in "
                      "WGK_ORT_HEADERS, or set WGK_BUILD_ORT=OFF.")
  return()
endif()

# Newer headers would ask for their own API, which an older ONNX Runtime refuses. The API only grows,
# so this header stands in front of theirs and asks for the oldest.
file(CONFIGURE OUTPUT ort/onnxruntime_cxx_api.h CONTENT [[
#include "@WGK_ORT_HEADERS@/onnxruntime_c_api.h"
#undef ORT_API_VERSION
#define ORT_API_VERSION @ort_api@
#include "@WGK_ORT_HEADERS@/onnxruntime_cxx_api.h"
]] @ONLY)

wgk_add_layer(ort MODULE wgk)
target_include_directories(wgk_ort SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/ort" "${WGK_ORT_HEADERS}")
target_compile_definitions(wgk_ort PRIVATE ORT_API_MANUAL_INIT WGK_VERSION="${PROJECT_VERSION}")
set_target_properties(wgk_ort PROPERTIES CXX_VISIBILITY_PRESET hidden)
# ONNX Runtime unloads its plug-ins, but the drivers that this one loads may still have threads.
target_link_options(wgk_ort PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>")
list(APPEND WGK_PLUGINS wgk_ort)
