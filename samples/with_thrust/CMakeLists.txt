oxide_add_module(sample_with_thrust_kernels NAME kernels SOURCES kernels.cu ARCHITECTURES 80)

# Thrust's side is ordinary CUDA, so nvcc compiles it, generated header and all.
set(includes "$<TARGET_PROPERTY:sample_with_thrust,INCLUDE_DIRECTORIES>")
add_custom_command(
  OUTPUT main.o
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -arch=sm_80 "-I$<JOIN:${includes},;-I>" -MD -MF main.d
          -c ${CMAKE_CURRENT_SOURCE_DIR}/main.cu -o main.o
  DEPENDS main.cu sample_with_thrust_kernels
  DEPFILE main.d
  COMMAND_EXPAND_LISTS VERBATIM)
add_executable(sample_with_thrust main.o)
target_link_libraries(sample_with_thrust PRIVATE sample_with_thrust_kernels CUDA::cudart_static)
set_target_properties(sample_with_thrust PROPERTIES LINKER_LANGUAGE CXX)

add_test(NAME sample_with_thrust COMMAND sample_with_thrust)
set_tests_properties(sample_with_thrust PROPERTIES SKIP_RETURN_CODE 77)
