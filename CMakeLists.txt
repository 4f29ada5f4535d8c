cmake_minimum_required(VERSION 3.25)
project(oxide VERSION 0.2.0 LANGUAGES C CXX)

option(OXIDE_BUILD_TESTS "Build the tests, samples and benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # Inside another project, oxide is a compiler that is run, not code that is debugged.
  add_compile_options(-O2)
endif()
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# Once it has inlined them, g++ 12 raises false alarms in the standard strings and containers, and in LLVM's.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread
                      -Wno-maybe-uninitialized)
endif()
# In a unity build, g++ takes each source file for a header.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)

include(scripts/cmake/Dependencies.cmake)
include(scripts/cmake/BuildTree.cmake)
include(scripts/cmake/OxideModule.cmake)

add_subdirectory(plugin/manifest)
add_subdirectory(device-lib)
add_subdirectory(host-lib)
add_subdirectory(plugin)
include(scripts/cmake/PrecompiledHeaders.cmake)

if(OXIDE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(samples)

  # clang-tidy needs the generated headers of the benchmarks too, which the ordinary build leaves out.
  get_property(modules GLOBAL PROPERTY OXIDE_MODULES)
  add_custom_target(oxide_modules)
  add_dependencies(oxide_modules ${modules})
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(scripts/cmake/Install.cmake)
endif()
