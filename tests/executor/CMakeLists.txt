add_library(oxide_test_jit STATIC jit.cpp)
target_include_directories(oxide_test_jit PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/host-lib)
target_link_libraries(oxide_test_jit PUBLIC oxide_compiler oxide_lowering_cpu oxide_host)
target_compile_definitions(oxide_test_jit PRIVATE
  OXIDE_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang++"
  OXIDE_CUDA_ROOT="${OXIDE_CUDA_ROOT}"
  OXIDE_INCLUDE="${PROJECT_BINARY_DIR}/include")

add_executable(executor_test faults_test.cpp rows_test.cpp runtime_test.cpp)
target_link_libraries(executor_test PRIVATE oxide_test_jit oxide_test_main)
target_compile_definitions(executor_test PRIVATE OXIDE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME executor COMMAND executor_test)

oxide_add_module(instructions SOURCES instructions.cu CPU SANITIZE)
add_executable(executor_instructions_test instructions_test.cpp)
target_link_libraries(executor_instructions_test PRIVATE instructions oxide_test_main)
add_test(NAME executor_instructions COMMAND executor_instructions_test)

add_test(NAME executor_debugger COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/debugger.sh $<TARGET_FILE:oxide::cli>)
