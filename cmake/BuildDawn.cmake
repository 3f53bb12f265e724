# Run as a script: fetches Dawn, builds it with COMPILER, and installs it in PREFIX.
# SOURCE is "chromium" for Debian's source package, or "git" for REVISION of REPOSITORY.

cmake_minimum_required(VERSION 3.25)

set(scripts "${CMAKE_CURRENT_LIST_DIR}/../scripts")
set(work "${PREFIX}.work")

function(run)
  execute_process(COMMAND ${ARGV} WORKING_DIRECTORY "${work}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(LOCK "${PREFIX}.lock")  # Two checkouts may be configured at once.
if(EXISTS "${PREFIX}")
  return()
endif()
file(REMOVE_RECURSE "${work}")
file(MAKE_DIRECTORY "${work}")

# Each route leaves Dawn in ${work}/dawn, and says where its dependencies are.
if(SOURCE STREQUAL "chromium")
  set(python /usr/bin/python3)  # The one that has Debian's jinja2.
  run("${scripts}/chromium-source.sh" dawn abseil-cpp spirv-tools spirv-headers vulkan-headers
      vulkan-utility-libraries)
  set(options -DDAWN_JINJA2_DIR= -DDAWN_MARKUPSAFE_DIR=
      "-DDAWN_ABSEIL_DIR=${work}/abseil-cpp"
      "-DDAWN_SPIRV_TOOLS_DIR=${work}/spirv-tools/src"
      "-DDAWN_SPIRV_HEADERS_DIR=${work}/spirv-headers/src"
      "-DDAWN_VULKAN_HEADERS_DIR=${work}/vulkan-headers/src"
      "-DDAWN_VULKAN_UTILITY_LIBRARIES_DIR=${work}/vulkan-utility-libraries/src")
elseif(SOURCE STREQUAL "git")
  find_package(Python3 3.10 REQUIRED)
  find_package(Git REQUIRED)
  set(python "${Python3_EXECUTABLE}")
  message(STATUS "Fetching ${REVISION} from ${REPOSITORY}")
  set(git "${GIT_EXECUTABLE}" -C dawn -c core.longpaths=true)
  file(MAKE_DIRECTORY "${work}/dawn")
  run(${git} init --quiet)
  run(${git} fetch --depth 1 -- "${REPOSITORY}" "${REVISION}")
  run(${git} checkout --quiet FETCH_HEAD)
  set(options -DDAWN_FETCH_DEPENDENCIES=ON)
else()
  message(FATAL_ERROR "Dawn's source must be \"chromium\" or \"git\", not \"${SOURCE}\".")
endif()

# What stays on is WGSL in, and the platform's own back end out: Vulkan, Metal or Direct3D 12.
foreach(part IN ITEMS
    BUILD_SHARED_LIBS DAWN_BUILD_PROTOBUF DAWN_BUILD_SAMPLES DAWN_BUILD_TESTS
    DAWN_ENABLE_D3D11 DAWN_ENABLE_DESKTOP_GL DAWN_ENABLE_NULL DAWN_ENABLE_OPENGLES
    DAWN_ENABLE_SPIRV_VALIDATION DAWN_ENABLE_WEBGPU_ON_WEBGPU
    DAWN_USE_GLFW DAWN_USE_WAYLAND DAWN_USE_WINDOWS_UI DAWN_USE_X11
    TINT_BUILD_CMD_TOOLS TINT_BUILD_GLSL_VALIDATOR TINT_BUILD_IR_BINARY TINT_BUILD_SPV_READER
    TINT_BUILD_TESTS TINT_BUILD_WGSL_WRITER
    TINT_ENABLE_IR_DUMPING TINT_ENABLE_IR_VALIDATION_ASSERTS)
  list(APPEND options -D${part}=OFF)
endforeach()
if(CMAKE_HOST_WIN32)
  list(APPEND options -DDAWN_FORCE_SYSTEM_COMPONENT_LOAD=ON)  # Dawn installs no shader compiler.
endif()

message(STATUS "Configuring Dawn")
# With warnings off, unity_build.py can blame every file that the compiler names. Without
# CMAKE_OPTIMIZE_DEPENDENCIES, cores would idle while each layer waits for the one below.
run("${CMAKE_COMMAND}" -S dawn -B build -G Ninja --log-level=WARNING -Wno-dev ${options}
    "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DPython3_EXECUTABLE=${python}"
    -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG -w"
    -DCMAKE_OPTIMIZE_DEPENDENCIES=ON
    -DDAWN_BUILD_MONOLITHIC_LIBRARY=SHARED -DDAWN_ENABLE_INSTALL=ON -DCMAKE_INSTALL_LIBDIR=lib)

message(STATUS "Compiling Dawn (about three minutes on two cores, once)")
# The install target would compile 200 more files that nothing needs.
run("${python}" "${scripts}/unity_build.py" build
    webgpu_dawn webgpu_headers_gen webgpu_upstream_cpp_headers_gen)

execute_process(COMMAND "${CMAKE_COMMAND}" --install "${work}/build" --prefix "${work}/prefix" --strip
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(COPY "${work}/dawn/LICENSE" DESTINATION "${work}/prefix")
file(RENAME "${work}/prefix" "${PREFIX}")  # So it is there only once it is whole.
file(REMOVE_RECURSE "${work}")
