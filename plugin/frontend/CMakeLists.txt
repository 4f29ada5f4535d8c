file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(plugin|compile)\\.cpp$")
add_library(oxide_frontend OBJECT ${sources})
target_link_libraries(oxide_frontend PUBLIC oxide_manifest oxide_clang)

# Objects rather than an archive: the attributes register themselves, and nothing refers to them.
add_library(oxide_parts INTERFACE)
foreach(part IN ITEMS oxide_attributes oxide_rules oxide_ir oxide_prover oxide_lowering oxide_frontend)
  # CMake counts a precompiled header among the objects.
  target_link_libraries(oxide_parts INTERFACE ${part} "$<FILTER:$<TARGET_OBJECTS:${part}>,INCLUDE,[.]o$>")
endforeach()

add_library(oxide_plugin MODULE plugin.cpp)
set_target_properties(oxide_plugin PROPERTIES OUTPUT_NAME oxide)
target_link_libraries(oxide_plugin PRIVATE oxide_parts ${CMAKE_DL_LIBS})
target_link_options(oxide_plugin PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)

# The same parts, for a program that runs Clang itself.
add_library(oxide_compiler STATIC compile.cpp)
target_link_libraries(oxide_compiler PUBLIC oxide_parts)
