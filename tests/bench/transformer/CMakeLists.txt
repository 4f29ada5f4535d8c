oxide_add_executable(bench_transformer SOURCES main.cu ARCHITECTURES 90)
target_include_directories(bench_transformer PRIVATE ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(bench_transformer PRIVATE oxide_bench CUDA::cudart_static)
oxide_add_benchmark(COMMAND bench_transformer ${CMAKE_CURRENT_SOURCE_DIR}/pytorch_peer.py)
