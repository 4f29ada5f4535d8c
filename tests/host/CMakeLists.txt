oxide_add_module(host_kernels SOURCES kernels.cu ARCHITECTURES 90 CPU)
target_include_directories(host_kernels PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

add_executable(host_tests
  contract_test.cpp graph_test.cpp hazard_test.cpp image_test.cpp interop_test.cpp memory_test.cpp
  operation_test.cpp ordering_test.cpp stress_test.cpp trap_test.cpp)
target_include_directories(host_tests PRIVATE ${PROJECT_SOURCE_DIR}/host-lib)
target_link_libraries(host_tests PRIVATE host_kernels oxide_manifest oxide_test_main)

# Each runs on a GPU if there is one, and otherwise on the CPU executor.
foreach(tag IN ITEMS contract graph hazard image interop memory operation ordering stress)
  add_test(NAME host.${tag} COMMAND host_tests [${tag}])
endforeach()
# A trap ends its GPU's context, so each of these takes a process.
foreach(tag IN ITEMS trap_stream trap_operation trap_assertion)
  add_test(NAME host.${tag} COMMAND host_tests [${tag}])
endforeach()
add_test(NAME host.gpu COMMAND host_tests [gpu])

# The tests that use threads, with the library compiled again under ThreadSanitizer.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  get_target_property(library_sources oxide_host SOURCES)
  list(FILTER library_sources INCLUDE REGEX "host-lib/(api|backend/cpu|runtime)/")
  list(FILTER library_sources EXCLUDE REGEX cuda_runtime_registration)
  add_executable(host_thread_tests ${library_sources} hazard_test.cpp operation_test.cpp stress_test.cpp)
  target_include_directories(host_thread_tests PRIVATE ${PROJECT_SOURCE_DIR}/host-lib)
  target_link_libraries(host_thread_tests PRIVATE host_kernels oxide_manifest oxide_test_main)
  target_compile_options(host_thread_tests PRIVATE -fsanitize=thread -O1)
  target_link_options(host_thread_tests PRIVATE -fsanitize=thread)
  set_target_properties(host_thread_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_test(NAME host.thread_sanitizer COMMAND host_thread_tests)
  # The sanitizer cannot see the driver's own synchronisation.
  set_tests_properties(host.thread_sanitizer PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
endif()

oxide_add_executable(host_single_source SOURCES single_source.cu ARCHITECTURES 90 CPU)
add_test(NAME host.single_source COMMAND host_single_source)

# The same source through Clang alone, which registers its kernels with the CUDA runtime.
add_custom_command(
  OUTPUT single_source_clang.o
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang++ -std=c++20 -O1 -fPIC -fplugin=$<TARGET_FILE:oxide_plugin>
          -I${PROJECT_BINARY_DIR}/include --cuda-gpu-arch=sm_90 --cuda-path=${CUDAToolkit_BIN_DIR}/..
          -Wno-unknown-cuda-version -DNEEDS_GPU -c ${CMAKE_CURRENT_SOURCE_DIR}/single_source.cu -o single_source_clang.o
  DEPENDS single_source.cu oxide_plugin oxide_host
  VERBATIM)
add_executable(host_single_source_clang single_source_clang.o)
target_link_libraries(host_single_source_clang PRIVATE oxide::host CUDA::cudart_static)
set_target_properties(host_single_source_clang PROPERTIES LINKER_LANGUAGE CXX)
add_test(NAME host.single_source_clang COMMAND host_single_source_clang)

set_tests_properties(host.gpu host.single_source_clang PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: no GPU")
