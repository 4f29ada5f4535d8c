# Each folder here is one benchmark. `run` builds and runs them; the ordinary build leaves them out.
add_library(oxide_bench INTERFACE)
target_include_directories(oxide_bench INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

# oxide_add_benchmark(COMMAND ... [COMMAND ...] [DEPENDS targets...]): how to run this folder's benchmark.
# It prints rows as report.hpp does, and fails if a result is wrong.
function(oxide_add_benchmark)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  add_custom_target(benchmark_${name} ${ARGN} USES_TERMINAL VERBATIM)
endfunction()

# add_nvcc_output(OUTPUT SOURCE FLAGS...): a peer's file, compiled by nvcc for the H100.
function(add_nvcc_output output source)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O3 -arch=sm_90 ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o
            ${output}
    DEPENDS ${source}
    VERBATIM)
endfunction()

file(GLOB benchmarks CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(benchmark IN LISTS benchmarks)
  cmake_path(GET benchmark PARENT_PATH folder)
  add_subdirectory(${folder} EXCLUDE_FROM_ALL)
endforeach()
