cmake_minimum_required(VERSION 3.25)
project(@NAME@ LANGUAGES CXX)

# The editor reads build/compile_commands.json.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(oxide REQUIRED HINTS "@PREFIX@")
oxide_add_module(kernels SOURCES kernels.cu ARCHITECTURES 75 90 CPU)

add_executable(@NAME@ main.cpp)
target_link_libraries(@NAME@ PRIVATE kernels)
