file(GLOB_RECURSE sources CONFIGURE_DEPENDS api/*.cpp backend/*.cpp runtime/*.cpp)

add_library(oxide_host STATIC ${sources})
add_library(oxide::host ALIAS oxide_host)
target_compile_features(oxide_host PUBLIC cxx_std_20)
target_include_directories(oxide_host
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(oxide_host SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(oxide_host PUBLIC oxide_device PRIVATE oxide_manifest Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(cpu)
