oxide_add_sample(ARCHITECTURES 80 CPU)
set_tests_properties(sample_hello PROPERTIES PASS_REGULAR_EXPRESSION "thread 2 of block 1\n.*: right")
