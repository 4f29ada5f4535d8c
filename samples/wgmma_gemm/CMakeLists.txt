oxide_add_sample(ARCHITECTURES 90a)
