oxide_add_sample(ARCHITECTURES 100a)
