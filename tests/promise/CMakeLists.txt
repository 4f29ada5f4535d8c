add_executable(promise_test promise_test.cpp)
target_link_libraries(promise_test PRIVATE oxide_test_trial oxide_test_main)
target_compile_definitions(promise_test PRIVATE OXIDE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME promise COMMAND promise_test)
