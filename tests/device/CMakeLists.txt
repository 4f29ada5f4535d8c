oxide_add_module(device_core NAME core SOURCES memory.cu arithmetic.cu collectives.cu ARCHITECTURES 75 CPU)
oxide_add_module(device_cccl NAME cccl SOURCES cccl.cu ARCHITECTURES 75 CPU)
oxide_add_module(device_ampere NAME ampere SOURCES ampere.cu ARCHITECTURES 80 CPU)
oxide_add_module(device_hopper NAME hopper SOURCES hopper.cu wgmma.cu ARCHITECTURES 90a CPU)
oxide_add_module(device_blackwell NAME blackwell SOURCES blackwell.cu ARCHITECTURES 100a 103a 110a)

add_executable(device_tests memory_test.cpp arithmetic_test.cpp collectives_test.cpp accelerated_test.cpp)
target_link_libraries(device_tests PRIVATE oxide_test_main device_core device_cccl device_ampere device_hopper
                                           device_blackwell)

add_test(NAME device COMMAND device_tests "~[ampere]~[hopper]~[mma]~[wgmma]~[blackwell]")
foreach(hardware ampere hopper mma wgmma blackwell)
  add_test(NAME device_${hardware} COMMAND device_tests [${hardware}])
  set_tests_properties(device_${hardware} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endforeach()

set(clang ${LLVM_TOOLS_BINARY_DIR}/clang++ -std=c++20 -fplugin=$<TARGET_FILE:oxide_plugin>
          -I${PROJECT_SOURCE_DIR}/device-lib/include --cuda-path=${CUDAToolkit_BIN_DIR}/.. -Wno-unknown-cuda-version
          -fsyntax-only)

function(add_refusal_test file architecture)
  add_test(NAME device_${file}
           COMMAND ${clang} -nocudainc --cuda-device-only --cuda-gpu-arch=${architecture} -Xclang -verify
                   -Xclang -verify-ignore-unexpected=note -ferror-limit=0 ${CMAKE_CURRENT_SOURCE_DIR}/${file}.cu)
endfunction()
add_refusal_test(refusals sm_100a)
add_refusal_test(misuse sm_100a)
add_refusal_test(hazards sm_90a)
add_refusal_test(tensor_memory_hazards sm_100a)
add_refusal_test(hardware_rules sm_90a)
add_refusal_test(blackwell_rules sm_100a)

# Each header stands alone and is free of warnings in both passes, and the whole library stands beside CUDA's headers.
file(GLOB headers ${PROJECT_SOURCE_DIR}/device-lib/include/oxide/device/*.hpp)
add_test(NAME device_headers COMMAND ${clang} --cuda-gpu-arch=sm_75 -nocudainc -Wall -Wextra -Werror -Wno-pragma-once-outside-header
                                     -Wno-unused-const-variable -x cuda ${headers})
add_test(NAME device_beside_cuda COMMAND ${clang} --cuda-gpu-arch=sm_75 -Wall -Wextra -Werror -Wno-pragma-once-outside-header
                                         -x cuda ${PROJECT_SOURCE_DIR}/device-lib/include/oxide/device.hpp)
