file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(oxide_cli ${sources})
add_executable(oxide::cli ALIAS oxide_cli)
set_target_properties(oxide_cli PROPERTIES
  OUTPUT_NAME oxide
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>
  OXIDE_CUDA_ROOT ${OXIDE_CUDA_ROOT})
target_link_libraries(oxide_cli PRIVATE oxide_compiler oxide_lowering_cpu nlohmann_json::nlohmann_json)
target_include_directories(oxide_cli PRIVATE ${PROJECT_SOURCE_DIR}/host-lib/include)
target_include_directories(oxide_cli SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

set_source_files_properties(toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  "OXIDE_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\";OXIDE_CUDA_ROOT=\"${OXIDE_CUDA_ROOT}\"")
set_source_files_properties(main.cpp check/formats.cpp PROPERTIES COMPILE_DEFINITIONS "OXIDE_VERSION=\"${PROJECT_VERSION}\"")
