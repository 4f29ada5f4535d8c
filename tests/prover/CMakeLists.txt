find_program(OXIDE_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(folder IN ITEMS bug_reports cases)
  file(GLOB kernels CONFIGURE_DEPENDS ${folder}/*.cu)
  add_test(NAME prover.${folder}
           COMMAND ${OXIDE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/verdicts_test.py $<TARGET_FILE:oxide::cli> ${kernels})
endforeach()

oxide_add_module(contract_kernels SOURCES contract_kernels.cu ARCHITECTURES 90 CPU)
add_executable(inferred_contract_test inferred_contract_test.cpp)
target_link_libraries(inferred_contract_test PRIVATE contract_kernels oxide_test_main)
add_test(NAME prover.inferred_contract COMMAND inferred_contract_test)

add_executable(prover_unit_tests ptx_test.cpp solver_test.cpp)
target_link_libraries(prover_unit_tests PRIVATE oxide_prover oxide_ir oxide_manifest oxide_test_main)
add_test(NAME prover.units COMMAND prover_unit_tests)
