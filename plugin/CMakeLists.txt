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
oxide_plugin_part(attributes oxide_clang)
oxide_plugin_part(rules oxide_clang)
add_subdirectory(frontend)
# Clang's headers take longer to compile than most of the files that include them.
set_target_properties(oxide_attributes oxide_rules oxide_frontend PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
add_subdirectory(cli)
