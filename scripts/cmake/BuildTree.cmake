# The oxide command finds its headers and libraries beside itself, so the build tree is laid out like an installed one.
# A generator expression keeps generators with several configurations from adding a folder for each.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/include)
foreach(folder IN ITEMS ${PROJECT_SOURCE_DIR}/device-lib/include ${PROJECT_SOURCE_DIR}/host-lib/include)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.hpp)
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH parent)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/${parent})
    file(CREATE_LINK ${folder}/${header} ${PROJECT_BINARY_DIR}/include/${header} SYMBOLIC)
  endforeach()
endforeach()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/oxide)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/starter ${PROJECT_BINARY_DIR}/share/oxide/starter SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs ${PROJECT_BINARY_DIR}/share/oxide/docs SYMBOLIC)
