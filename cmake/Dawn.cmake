# Defines dawn::webgpu_dawn: the user's Dawn if CMake finds one, else one built into their cache.

# Systems that derive from Debian, such as Ubuntu, have no chromium source package.
set(dawn_source git)
if(CMAKE_HOST_LINUX)
  cmake_host_system_information(RESULT distribution QUERY DISTRIB_ID)
  if(distribution STREQUAL "debian")
    set(dawn_source chromium)
  endif()
endif()
set(WGK_DAWN_SOURCE ${dawn_source} CACHE STRING
    "Build Dawn from Debian's source package (chromium) or from its own repository (git)")
set(WGK_DAWN_REPOSITORY https://dawn.googlesource.com/dawn CACHE STRING "Dawn's git repository")
if(NOT DEFINED WGK_DAWN_REVISION)
  set(WGK_DAWN_REVISION 6987b361e971a3bb1af25b2c6580192ad5944204)  # That of Chromium 156.0.8078.
endif()

find_package(Dawn CONFIG QUIET)
if(NOT Dawn_FOUND)
  set(dawn_prefix "${WGK_USER_CACHE}/dawn/current")  # Debian keeps only its current chromium.
  if(NOT WGK_DAWN_SOURCE STREQUAL "chromium")
    set(dawn_prefix "${WGK_USER_CACHE}/dawn/${WGK_DAWN_REVISION}")
  endif()
  if(NOT EXISTS "${dawn_prefix}")
    # Dawn needs a newer compiler than wgk does, and `make setup` installs this one.
    find_program(WGK_DAWN_COMPILER clang++-19 DOC "The C++ compiler that builds Dawn")
    set(dawn_compiler "${WGK_DAWN_COMPILER}")
    if(NOT dawn_compiler AND WGK_DAWN_SOURCE STREQUAL "chromium")
      message(FATAL_ERROR "The build's dependencies are missing: run `make setup` in wgk's sources.")
    elseif(NOT dawn_compiler)
      set(dawn_compiler "${CMAKE_CXX_COMPILER}")
    endif()
    message(STATUS "Building Dawn into ${dawn_prefix}")
    execute_process(
      COMMAND "${CMAKE_COMMAND}" "-DPREFIX=${dawn_prefix}" "-DCOMPILER=${dawn_compiler}"
              "-DSOURCE=${WGK_DAWN_SOURCE}" "-DREPOSITORY=${WGK_DAWN_REPOSITORY}"
              "-DREVISION=${WGK_DAWN_REVISION}" -P "${CMAKE_CURRENT_LIST_DIR}/BuildDawn.cmake"
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
  file(REAL_PATH "${dawn_prefix}" dawn_prefix)
  find_package(Dawn CONFIG REQUIRED PATHS "${dawn_prefix}" NO_DEFAULT_PATH)
endif()

# Keeps the pipelines that one Dawn cached from being given to another.
get_target_property(WGK_DAWN_LIBRARY dawn::webgpu_dawn LOCATION)
file(SHA256 "${WGK_DAWN_LIBRARY}" WGK_DAWN_DIGEST)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${WGK_DAWN_LIBRARY}")
