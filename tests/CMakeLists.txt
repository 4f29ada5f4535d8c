find_package(Catch2 2.13 REQUIRED)

add_library(oxide_test_main STATIC main.cpp)
target_link_libraries(oxide_test_main PUBLIC Catch2::Catch2)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
