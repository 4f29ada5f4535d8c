if(NOT TARGET CUDA::cublas)
  oxide_add_benchmark(COMMAND printf "skip\\tthe CUDA Toolkit has no cuBLAS\\n")
  return()
endif()

oxide_add_module(bench_gemm_steps NAME steps SOURCES steps.cu ARCHITECTURES 90a)
add_executable(bench_gemm main.cpp)
target_link_libraries(bench_gemm PRIVATE bench_gemm_steps oxide_bench CUDA::cudart_static CUDA::cublas)
oxide_add_benchmark(COMMAND bench_gemm)
