oxide_add_sample(ARCHITECTURES 80 CPU)
