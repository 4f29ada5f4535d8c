oxide_add_benchmark(
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/measure.py $<TARGET_FILE:oxide::cli> ${CUDAToolkit_NVCC_EXECUTABLE}
  DEPENDS oxide_cli)
