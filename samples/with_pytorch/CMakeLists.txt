oxide_add_module(sample_with_pytorch_kernels NAME kernels SOURCES kernels.cu ARCHITECTURES 80 CPU)
add_library(sample_with_pytorch MODULE bridge.cpp)
target_link_libraries(sample_with_pytorch PRIVATE sample_with_pytorch_kernels)

add_test(NAME sample_with_pytorch
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/main.py $<TARGET_FILE:sample_with_pytorch>)
set_tests_properties(sample_with_pytorch PROPERTIES SKIP_RETURN_CODE 77)
