oxide_add_sample(ARCHITECTURES 90 CPU)
