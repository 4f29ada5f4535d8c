oxide_add_executable(algorithms_test SOURCES algorithms.cu algorithms_test.cpp ARCHITECTURES 80 CPU)
target_link_libraries(algorithms_test PRIVATE oxide_test_main)
add_test(NAME algorithms COMMAND algorithms_test)
