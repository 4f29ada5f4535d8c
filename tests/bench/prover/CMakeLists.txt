oxide_add_benchmark(COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/measure.py $<TARGET_FILE:oxide::cli> DEPENDS oxide_cli)
