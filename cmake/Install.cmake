# What `cmake --install` and the wheel hold. Both can be moved, and both carry Dawn and fmt. The
# Vulkan loader, libcurl and OpenSSL stay the system's, which keeps them up to date.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(SKBUILD)
  set(bin_dir wgk)
  set(lib_dir wgk)
  set(carried_dir wgk)
else()
  set(bin_dir "${CMAKE_INSTALL_BINDIR}")
  set(lib_dir "${CMAKE_INSTALL_LIBDIR}")
  set(carried_dir "${CMAKE_INSTALL_LIBDIR}/wgk")  # Where they hide no library of the system's.
endif()

add_custom_target(wgk_installed_files)  # Builds all that is installed, and no tests.

# Gives an installed ELF target one run path in the build tree, and `installed_path` once installed.
# CMake does the same by itself, but pads the first with empty entries to make room for the second,
# and the loader takes those for the current folder. Slashes make the room here.
function(wgk_set_elf_run_paths target folder installed_path)
  list(JOIN installed_path ":" installed_path)
  string(REGEX REPLACE "." "/" room "${installed_path}")
  set_target_properties(${target} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH "$<TARGET_FILE_DIR:dawn::webgpu_dawn>;$<TARGET_FILE_DIR:wgk>${room}")
  if(NOT IS_ABSOLUTE "${folder}")
    set(folder "\${CMAKE_INSTALL_PREFIX}/${folder}")
  endif()
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}${folder}/$<TARGET_FILE_NAME:${target}>\"
                     NEW_RPATH \"${installed_path}\")")
endfunction()

# Installs a target into `folder`, from where it finds wgk's libraries by relative paths.
function(wgk_install target folder)
  add_dependencies(wgk_installed_files ${target})
  install(TARGETS ${target} ${ARGN} RUNTIME DESTINATION "${bin_dir}"
          LIBRARY DESTINATION "${lib_dir}" ARCHIVE DESTINATION "${lib_dir}")
  set(search_path "")
  foreach(libraries IN ITEMS "${lib_dir}" "${carried_dir}")
    cmake_path(RELATIVE_PATH libraries BASE_DIRECTORY "${folder}")
    list(APPEND search_path "${libraries}")
  endforeach()
  if(APPLE)
    list(TRANSFORM search_path PREPEND "@loader_path/")
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "${search_path}")
  elseif(UNIX AND NOT CMAKE_SKIP_RPATH)
    list(TRANSFORM search_path PREPEND "$ORIGIN/")
    wgk_set_elf_run_paths(${target} "${folder}" "${search_path}")
  endif()
endfunction()

wgk_install(wgk "${lib_dir}" EXPORT wgk)
wgk_install(wgk_program "${bin_dir}")
foreach(plugin IN LISTS WGK_PLUGINS)
  wgk_install(${plugin} "${lib_dir}")
endforeach()

foreach(library IN ITEMS dawn::webgpu_dawn fmt::fmt)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    install(IMPORTED_RUNTIME_ARTIFACTS ${library} RUNTIME DESTINATION "${bin_dir}"
            LIBRARY DESTINATION "${carried_dir}")
  endif()
endforeach()

if(SKBUILD)
  wgk_install(wgk_python "${lib_dir}")
  return()  # pyproject.toml adds the modules and the licences.
endif()

install(DIRECTORY include/wgk TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY licenses TYPE DOC)

# A host program that shares its device must use this very Dawn.
set(dawn_include_dir "${CMAKE_INSTALL_INCLUDEDIR}/wgk/dawn")
find_path(WGK_DAWN_HEADERS dawn/webgpu.h HINTS "${Dawn_DIR}/../../../include" REQUIRED)
install(DIRECTORY "${WGK_DAWN_HEADERS}/dawn" "${WGK_DAWN_HEADERS}/webgpu"
        DESTINATION "${dawn_include_dir}")
if(WIN32)
  install(FILES "$<TARGET_LINKER_FILE:dawn::webgpu_dawn>" DESTINATION "${carried_dir}")
endif()

set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/wgk")
target_include_directories(wgk INTERFACE "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
install(EXPORT wgk NAMESPACE wgk:: FILE wgkTargets.cmake DESTINATION "${config_dir}")
configure_package_config_file(cmake/wgkConfig.cmake.in package/wgkConfig.cmake
                              INSTALL_DESTINATION "${config_dir}"
                              PATH_VARS carried_dir dawn_include_dir)
write_basic_package_version_file(package/wgkConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${config_dir}")
