oxide_add_module(bench_cpu SOURCES kernels.cu CPU)
oxide_add_module(bench_block_sums SOURCES ${PROJECT_SOURCE_DIR}/samples/block_sums/kernels.cu CPU)

add_executable(cpu_benchmark main.cpp)
target_link_libraries(cpu_benchmark PRIVATE bench_cpu bench_block_sums oxide_bench)
# The plain loops are vectorised, whatever the build type.
target_compile_options(cpu_benchmark PRIVATE -O3)
oxide_add_benchmark(COMMAND cpu_benchmark)
