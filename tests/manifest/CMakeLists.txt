add_executable(manifest_tests contract_test.cpp json_test.cpp fuzz_target.cpp)
target_link_libraries(manifest_tests PRIVATE oxide_manifest oxide_test_main)
add_test(NAME manifest COMMAND manifest_tests WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

# For long runs: build this target with Clang, then `manifest_fuzzer -max_total_time=600 NEW_FOLDER tests/manifest/stored`.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  file(GLOB parsers ${PROJECT_SOURCE_DIR}/plugin/manifest/*.cpp)
  add_executable(manifest_fuzzer EXCLUDE_FROM_ALL fuzz_target.cpp ${parsers})
  target_include_directories(manifest_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/plugin)
  target_compile_options(manifest_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_link_options(manifest_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
  set_target_properties(manifest_fuzzer PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
