# Each *_test.py here and in ../package drives the built oxide command as a user would.
function(oxide_add_command_tests suite)
  file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    string(REGEX REPLACE "_test$" "" name ${name})
    add_test(NAME ${suite}_${name} COMMAND ${OXIDE_PYTHON} -B -m unittest -v ${script}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${suite}_${name} PROPERTIES ENVIRONMENT
      "OXIDE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  endforeach()
endfunction()

# Debian's Python comes first, since it is the one that sees python3-jsonschema.
find_program(OXIDE_PYTHON python3 HINTS /usr/bin REQUIRED)
oxide_add_command_tests(command)

# The same programs through CMake.
foreach(program IN ITEMS hidden_race modules plain_kernels single_source)
  file(GLOB sources programs/${program}/*.cu programs/${program}/*.cpp)
  oxide_add_executable(command_${program} SOURCES ${sources} CPU)
endforeach()
oxide_add_executable(command_starter SOURCES ../../scripts/starter/kernels.cu ../../scripts/starter/main.cpp CPU)
target_link_libraries(command_plain_kernels PRIVATE CUDA::cudart_static)
add_test(NAME cmake_modules COMMAND command_modules)
set_tests_properties(cmake_modules PROPERTIES PASS_REGULAR_EXPRESSION "cube 8000 64000")
add_test(NAME cmake_single_source COMMAND command_single_source 5)
set_tests_properties(cmake_single_source PROPERTIES PASS_REGULAR_EXPRESSION "0 5 10 15")
