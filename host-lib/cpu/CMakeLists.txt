file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(oxide_executor OBJECT ${sources})
target_include_directories(oxide_executor PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(oxide_executor PUBLIC oxide_manifest)
# ThreadSanitizer would take the fibers of a launch for one call stack that never returns.
target_compile_options(oxide_executor PRIVATE -fno-sanitize=thread)
set_target_properties(oxide_executor PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The two routines of Boost.Context that switch stacks go into the host library, so that programs need no Boost.
find_library(OXIDE_BOOST_CONTEXT_ARCHIVE libboost_context.a REQUIRED)
set(boost_folder ${CMAKE_CURRENT_BINARY_DIR}/boost_context)
file(ARCHIVE_EXTRACT INPUT ${OXIDE_BOOST_CONTEXT_ARCHIVE} DESTINATION ${boost_folder} PATTERNS make_* jump_*)
file(GLOB boost_objects ${boost_folder}/*.o)

target_sources(oxide_host PRIVATE $<TARGET_OBJECTS:oxide_executor> ${boost_objects})
