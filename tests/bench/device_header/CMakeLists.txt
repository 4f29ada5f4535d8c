oxide_add_benchmark(
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/measure.py ${LLVM_TOOLS_BINARY_DIR}/clang++ -fplugin=$<TARGET_FILE:oxide_plugin>
          -I${PROJECT_SOURCE_DIR}/device-lib/include --cuda-path=${CUDAToolkit_BIN_DIR}/..
  DEPENDS oxide_plugin)
