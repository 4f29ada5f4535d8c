# One object library for each folder. Headers are included by their path from here: "ir/operations.hpp".
function(oxide_plugin_part folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(oxide_${folder} OBJECT ${sources})
  target_include_directories(oxide_${folder} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  target_link_libraries(oxide_${folder} PUBLIC ${ARGN})
endfunction()

oxide_plugin_part(ir oxide_llvm)
oxide_plugin_part(prover oxide_llvm ${OXIDE_Z3_LIBRARY})
add_subdirectory(lowering)
add_subdirectory(cli)
