find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(compile_for_gpu
    ${LLVM_TOOLS_BINARY_DIR}/clang++ -std=c++20 -fplugin=$<TARGET_FILE:oxide_plugin> --cuda-device-only
    --cuda-gpu-arch=sm_90 --cuda-path=${OXIDE_CUDA_ROOT} -w -nocudainc
    -I${PROJECT_SOURCE_DIR}/device-lib/include)

# The final IR of a source's kernels, as written and optimised.
function(add_bitcode name source)
  foreach(level O0 O3)
    add_custom_command(
      OUTPUT ${name}.${level}.bc
      COMMAND ${compile_for_gpu} -${level} ${ARGN} -emit-llvm -c ${source} -o ${name}.${level}.bc
      DEPENDS oxide_plugin ${source} loop_kernel.hpp
      VERBATIM)
    target_sources(lowering_test PRIVATE ${name}.${level}.bc)
  endforeach()
endfunction()

add_executable(lowering_test checks_test.cpp undefined_test.cpp emulator.cpp)
target_link_libraries(lowering_test PRIVATE oxide_test_main oxide_ir oxide_manifest)
target_compile_definitions(lowering_test PRIVATE OXIDE_BITCODE_DIR="${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME lowering.checks COMMAND lowering_test)

foreach(name random_loops random_indices)
  add_custom_command(
    OUTPUT ${name}.cu
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py ${name}.cu 120 1
    DEPENDS ${name}.py
    VERBATIM)
endforeach()
add_bitcode(loops ${CMAKE_CURRENT_SOURCE_DIR}/loops.cu)
add_bitcode(undefined ${CMAKE_CURRENT_SOURCE_DIR}/undefined.cu)
add_bitcode(random_loops ${CMAKE_CURRENT_BINARY_DIR}/random_loops.cu -fwrapv)
add_bitcode(random_indices ${CMAKE_CURRENT_BINARY_DIR}/random_indices.cu)

oxide_add_executable(lowering_gpu_traps_test SOURCES loops.cu gpu_traps_test.cpp ARCHITECTURES 80 CPU)
add_test(NAME lowering.gpu_traps COMMAND lowering_gpu_traps_test)
set_tests_properties(lowering.gpu_traps PROPERTIES SKIP_RETURN_CODE 77)

oxide_add_executable(lowering_undefined_traps_test SOURCES undefined.cu undefined_traps_test.cpp ARCHITECTURES 80 CPU)
add_test(NAME lowering.undefined_traps COMMAND lowering_undefined_traps_test)

function(add_ptx_test level prefixes)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/ptx.cu)
  add_custom_command(
    OUTPUT ${level}.ptx
    COMMAND ${compile_for_gpu} -${level} -S ${source} -o ${level}.ptx
    DEPENDS oxide_plugin ${source}
    VERBATIM)
  target_sources(lowering_test PRIVATE ${level}.ptx)
  add_test(NAME lowering.ptx.${level} COMMAND ${LLVM_TOOLS_BINARY_DIR}/FileCheck ${source} --input-file=${level}.ptx
                                              --check-prefixes=${prefixes} 
                                              --implicit-check-not=5oxide9primitive --implicit-check-not=__oxide_check)
endfunction()
add_ptx_test(O0 CHECK)
add_ptx_test(O3 CHECK,FAST)
