add_library(oxide_device INTERFACE)
target_include_directories(oxide_device INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
