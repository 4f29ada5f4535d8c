# Puts a module's kernel files in compile_commands.json, which lists only what a target compiles. Nothing builds this
# target. It has a directory to itself, so that the files' language changes for no other target.
# oxide_add_module sets the variables.
add_library(${target}_editor OBJECT ${sources})
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
foreach(source IN LISTS sources)
  # As for the command, a file that uses nothing of oxide is plain CUDA.
  if(EXISTS "${source}")
    file(STRINGS "${source}" mention REGEX "oxide(::|/)" LIMIT_COUNT 1)
    if(mention STREQUAL "")
      set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "-include;oxide/cuda.hpp")
    endif()
  endif()
endforeach()
get_target_property(cuda oxide::cli OXIDE_CUDA_ROOT)
list(GET arg_ARCHITECTURES -1 architecture)
string(REGEX REPLACE "^sm_" "" architecture ${architecture})

target_include_directories(${target}_editor PRIVATE "${includes}")
target_compile_definitions(${target}_editor PRIVATE "${definitions}")
target_compile_options(${target}_editor PRIVATE
  -xcuda -std=c++20 --cuda-device-only --cuda-gpu-arch=sm_${architecture} -nocudainc "--cuda-path=${cuda}"
  -Wno-unknown-cuda-version "-isystem${cuda}/include" "-isystem${cuda}/include/cccl" ${arg_OPTIONS})
