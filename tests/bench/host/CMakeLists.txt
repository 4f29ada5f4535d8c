oxide_add_module(bench_host_kernels NAME kernels SOURCES kernels.cu ARCHITECTURES 80 90)
add_executable(bench_host main.cpp)
target_link_libraries(bench_host PRIVATE bench_host_kernels oxide_bench CUDA::cudart_static)
oxide_add_benchmark(COMMAND bench_host)
