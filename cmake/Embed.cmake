# Run as a script: writes the files that LIST names, from ROOT, into OUTPUT, as what FUNCTION returns.

file(STRINGS "${LIST}" paths ENCODING UTF-8)
set(arrays "")
set(entries "")
set(index 0)
foreach(path IN LISTS paths)
  file(READ "${ROOT}/${path}" hex HEX)
  # Numbers rather than a string literal, whose length some compilers limit.
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "const unsigned char kFile${index}[] = {${bytes}0};\n")
  string(APPEND entries "      {\"${path}\", "
         "{reinterpret_cast<const char*>(kFile${index}), sizeof kFile${index} - 1}},\n")
  math(EXPR index "${index} + 1")
endforeach()

string(REGEX REPLACE "::[^:]*$" "" namespace "${FUNCTION}")
string(REGEX REPLACE ".*::" "" name "${FUNCTION}")
file(WRITE "${OUTPUT}" "#include \"package/source.h\"

namespace ${namespace} {
namespace {
${arrays}}

std::span<const package::EmbeddedFile> ${name}() {
  static const package::EmbeddedFile files[] = {
${entries}  };
  return files;
}
}
")
