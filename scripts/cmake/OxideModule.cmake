# oxide_add_module(TARGET SOURCES file.cu... [ARCHITECTURES 80 90a...] [CPU] [SANITIZE] [OPTIONS clang-flag...]
#                  [NAME namespace] [FUNCTIONS_FROM file.cu...] [EXCLUDE_FROM_ALL])
#
# A static library of checked kernels. Linking it gives NAME.oxide.hpp and the host library. The kernel files are
# compiled with the target's include directories and compile definitions.
function(oxide_add_module target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CPU;SANITIZE;EXCLUDE_FROM_ALL" "NAME"
                        "SOURCES;ARCHITECTURES;FUNCTIONS_FROM;OPTIONS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write oxide_add_module(${target} SOURCES file.cu... [ARCHITECTURES 80 90a...] [CPU])")
  endif()
  if(NOT arg_NAME)
    string(MAKE_C_IDENTIFIER ${target} arg_NAME)
  endif()
  if(NOT arg_ARCHITECTURES)
    set(arg_ARCHITECTURES 90)
  endif()
  set(sources)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources "${source}")
  endforeach()

  list(TRANSFORM arg_ARCHITECTURES PREPEND --arch= OUTPUT_VARIABLE flags)
  foreach(file IN LISTS arg_FUNCTIONS_FROM)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND flags "--functions-from=${file}")
  endforeach()
  if(arg_CPU)
    list(APPEND flags --cpu)
  endif()
  if(arg_SANITIZE)
    list(APPEND flags --sanitize)
  endif()
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.oxide")
  set(stem "${folder}/${arg_NAME}.oxide")
  add_custom_command(
    OUTPUT "${stem}.o"
    BYPRODUCTS "${stem}.hpp" "${stem}.json"
    COMMAND oxide::cli compile ${sources} --name=${arg_NAME} -o "${folder}" "--depfile=${stem}.d" ${flags}
            "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
            "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
            -- ${arg_OPTIONS}
    DEPENDS oxide::cli ${sources}
    DEPFILE "${stem}.d"
    COMMENT "Checking and compiling the kernels of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)

  add_library(${target} STATIC "${stem}.o")
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} PUBLIC oxide::host)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX OXIDE_MANIFEST "${stem}.json")
  if(arg_EXCLUDE_FROM_ALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()

  set_property(GLOBAL APPEND PROPERTY OXIDE_MODULES ${target})
  add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/editor" "${folder}/editor" EXCLUDE_FROM_ALL)
endfunction()

# oxide_add_executable(TARGET SOURCES file.cu... file.cpp... [the options of oxide_add_module])
#
# A program, as `oxide build` makes one: each kernel file is a module named after the file, and may hold host code.
function(oxide_add_executable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CPU;SANITIZE;EXCLUDE_FROM_ALL" "" "SOURCES;ARCHITECTURES;OPTIONS")
  set(kernel_files ${arg_SOURCES})
  list(FILTER kernel_files INCLUDE REGEX "\\.cu$")
  list(FILTER arg_SOURCES EXCLUDE REGEX "\\.cu$")
  if(NOT kernel_files OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write oxide_add_executable(${target} SOURCES file.cu... [ARCHITECTURES 80 90a...] [CPU])")
  endif()

  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE oxide::host)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  if(arg_EXCLUDE_FROM_ALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  set(switches EXCLUDE_FROM_ALL)
  foreach(switch IN ITEMS CPU SANITIZE)
    if(arg_${switch})
      list(APPEND switches ${switch})
    endif()
  endforeach()

  set(providers)
  set(users)
  foreach(file IN LISTS kernel_files)
    cmake_path(GET file STEM LAST_ONLY name)
    string(MAKE_C_IDENTIFIER "${name}" name)
    set(module ${target}_${name}_module)
    if(name STREQUAL "main")
      set(name main_)
    endif()
    set(others ${kernel_files})
    list(REMOVE_ITEM others "${file}")
    oxide_add_module(${module} NAME ${name} SOURCES "${file}" FUNCTIONS_FROM ${others} ${switches}
                     ARCHITECTURES ${arg_ARCHITECTURES} OPTIONS ${arg_OPTIONS})
    target_include_directories(${module} PRIVATE "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
    target_compile_definitions(${module} PRIVATE "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
    target_link_libraries(${target} PRIVATE ${module})
    # CMake wants a source for every program, though main may be in a module.
    target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${module}.oxide/${name}.oxide.hpp")
    file(STRINGS "${file}" generated_header REGEX "\\.oxide\\.hpp" LIMIT_COUNT 1)
    if(generated_header)
      list(APPEND users ${module})
    else()
      list(APPEND providers ${module})
    endif()
  endforeach()
  # A CUDA file that launches another module's kernels needs that module's header first.
  foreach(user IN LISTS users)
    target_link_libraries(${user} PRIVATE ${providers})
  endforeach()
endfunction()
