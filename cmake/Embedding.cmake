# Compiles a folder's files into a target, as what `function` returns.
function(wgk_embed target folder function)
  set(root "${PROJECT_SOURCE_DIR}/${folder}")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${root}/*")
  cmake_path(GET folder FILENAME name)
  set(output "${PROJECT_BINARY_DIR}/embedded_${name}.cpp")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${root}" "-DOUTPUT=${output}" "-DFUNCTION=${function}"
            -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    DEPENDS ${files} cmake/Embed.cmake
    COMMENT "Embedding ${folder}/"
    VERBATIM)
  set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE "${output}")
endfunction()
