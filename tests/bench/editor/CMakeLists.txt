oxide_add_benchmark(
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/lsp
          python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/measure.py $<TARGET_FILE:oxide::cli>
  DEPENDS oxide_cli oxide_plugin)
