file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(oxide_lowering_cpu OBJECT ${sources})
target_link_libraries(oxide_lowering_cpu PUBLIC oxide_ir)
# The files are small, and each would spend most of its time on LLVM's headers.
set_target_properties(oxide_lowering_cpu PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
