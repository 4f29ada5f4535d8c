oxide_add_executable(sample_transformer SOURCES main.cu ARCHITECTURES 90 CPU)
add_test(NAME sample_transformer COMMAND sample_transformer)
