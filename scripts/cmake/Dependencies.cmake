find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
find_package(nlohmann_json 3.11 REQUIRED)
# Debian 12's CMake 3.25.1 fails on CUDA 12 and later, which lack nvToolsExt, in a project that asks for CMake 3.25.
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
find_package(CUDAToolkit 13 REQUIRED)
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH OXIDE_CUDA_ROOT)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Threads REQUIRED)
find_library(OXIDE_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(OXIDE_Z3_LIBRARY z3 REQUIRED)

add_library(oxide_llvm INTERFACE)
target_include_directories(oxide_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(oxide_llvm INTERFACE LLVM)

add_library(oxide_clang INTERFACE)
target_link_libraries(oxide_clang INTERFACE ${OXIDE_CLANG_LIBRARY} oxide_llvm)
