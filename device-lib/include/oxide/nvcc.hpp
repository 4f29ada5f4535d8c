// What nvcc declares in every file and Clang does not. `oxide check` and `oxide lsp` include it before plain CUDA.
// It is for checking only: the cache hints here are ordinary accesses, and the host functions have no bodies.
#pragma once

#ifdef __CUDA__
#include <__clang_cuda_runtime_wrapper.h>
// Clang has them, but cooperative groups look for nvcc.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

#include <cassert>
#include <cctype>
#include <cstdio>
#include <ctime>

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)

using std::isfinite;
using std::isinf;
using std::isnan;
using std::signbit;

// As templates, all of these give way to any other function of their name.
template <class Left, class Right>
auto min(Left left, Right right) -> decltype(left < right ? +left : +right);
template <class Left, class Right>
auto max(Left left, Right right) -> decltype(left < right ? +left : +right);

#define OXIDE_HINTED_LOAD(name)         \
  template <class T>                    \
  __device__ T name(const T* address) { \
    return *address;                    \
  }
#define OXIDE_HINTED_STORE(name)                       \
  template <class T>                                   \
  __device__ void name(T* address, __decay(T) value) { \
    *address = value;                                  \
  }
OXIDE_HINTED_LOAD(__ldca)
OXIDE_HINTED_LOAD(__ldlu)
OXIDE_HINTED_STORE(__stwb)
OXIDE_HINTED_STORE(__stcg)
OXIDE_HINTED_STORE(__stcs)
#undef OXIDE_HINTED_LOAD
#undef OXIDE_HINTED_STORE
#endif
