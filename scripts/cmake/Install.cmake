include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/oxide)
configure_file(${CMAKE_CURRENT_LIST_DIR}/oxideConfig.cmake.in ${package}/oxideConfig.cmake @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/OxideModule.cmake ${package}/OxideModule.cmake COPYONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/editor/CMakeLists.txt ${package}/editor/CMakeLists.txt COPYONLY)
write_basic_package_version_file(${package}/oxideConfigVersion.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS oxide_cli DESTINATION bin)
install(TARGETS oxide_plugin oxide_host oxide_manifest DESTINATION lib)
install(DIRECTORY device-lib/include host-lib/include DESTINATION .)
install(DIRECTORY ${package} DESTINATION lib/cmake)
install(DIRECTORY scripts/starter DESTINATION share/oxide)
install(FILES plugin/manifest/schema.json DESTINATION share/oxide RENAME manifest.schema.json)
install(FILES CHANGELOG.md LICENSE DESTINATION share/doc/oxide)
# `oxide explain` reads these, and slim systems leave out share/doc.
install(DIRECTORY docs DESTINATION share/oxide)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The oxide developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CUDA kernels in C++, proved free of races and out-of-bounds access")
set(CPACK_PACKAGE_DESCRIPTION "A Clang plugin, a command, a device library and a host library.
Compiling kernels also needs the CUDA Toolkit 13.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}, clangd-${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, gdb, make")
include(CPack)
