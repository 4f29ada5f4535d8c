file(GLOB sources CONFIGURE_DEPENDS *.cpp ranges/*.cpp)
add_library(oxide_lowering OBJECT ${sources})
target_link_libraries(oxide_lowering PUBLIC oxide_ir oxide_manifest)

add_subdirectory(cpu)
