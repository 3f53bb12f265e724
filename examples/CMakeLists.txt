# Each example is also a test of what it prints. tests/install builds them outside the tree.

function(wgk_add_example name library output)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE ${library})
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}")
endfunction()

wgk_add_example(hello wgk::wgk "^-2 1 on ")
wgk_add_example(decode wgk::wgk "^1 3 6 10 14 18 ")
wgk_add_example(shared_device wgk::interop "(^|\n)5 13 ")

# It needs a model, so the tests of tests/generate run it.
add_executable(example_generate generate.cpp)
target_link_libraries(example_generate PRIVATE wgk::wgk)

# The host opens the device here, so it has to be told where the software adapter is.
set_property(TEST example_shared_device PROPERTY ENVIRONMENT
             "VK_ADD_DRIVER_FILES=${WGK_USER_CACHE}/software-adapter/icd.json")
