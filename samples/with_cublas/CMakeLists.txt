if(TARGET CUDA::cublas)
  oxide_add_sample(ARCHITECTURES 80 LIBRARIES CUDA::cublas)
endif()
