add_library(oxide_test_trial STATIC trial.cpp)
target_include_directories(oxide_test_trial PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(oxide_test_trial PUBLIC oxide_test_jit)

add_executable(random_kernels comparison.cpp grammar.cpp main.cpp)
target_link_libraries(random_kernels PRIVATE oxide_test_trial)
target_compile_definitions(random_kernels PRIVATE OXIDE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME random_kernels COMMAND random_kernels)
