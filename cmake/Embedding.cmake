# Compiles a folder's files into a target, as what `function` returns. ONLY and EXCEPT each take a
# regex for their paths.
function(wgk_embed target folder function)
  cmake_parse_arguments(PARSE_ARGV 3 take "" "ONLY;EXCEPT" "")
  set(root "${PROJECT_SOURCE_DIR}/${folder}")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${root}" "${root}/*")
  if(take_ONLY)
    list(FILTER files INCLUDE REGEX "${take_ONLY}")
  endif()
  if(take_EXCEPT)
    list(FILTER files EXCLUDE REGEX "${take_EXCEPT}")
  endif()

  cmake_path(GET folder FILENAME name)
  set(stem "${PROJECT_BINARY_DIR}/embedded_${name}_in_${target}")
  # The list is a file, so that removing one of its entries makes the output stale too.
  list(JOIN files "\n" lines)
  file(CONFIGURE OUTPUT "${stem}.txt" CONTENT "@lines@\n" @ONLY)
  list(TRANSFORM files PREPEND "${root}/")
  add_custom_command(
    OUTPUT "${stem}.cpp"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${root}" "-DLIST=${stem}.txt" "-DOUTPUT=${stem}.cpp"
            "-DFUNCTION=${function}" -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    DEPENDS ${files} "${stem}.txt" cmake/Embed.cmake
    COMMENT "Embedding ${folder}/ in ${target}"
    VERBATIM)
  set_source_files_properties("${stem}.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE "${stem}.cpp")
endfunction()
