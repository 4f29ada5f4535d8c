// The same work by Thrust and CUB, compiled by nvcc.
#pragma once

#include <cstddef>

struct CUstream_st;

/// `out = gelu(x + bias) + skip`, as three calls. Thrust waits after each, unless told not to.
void thrust_bias_gelu_residual(CUstream_st* stream, bool wait, float* out, const float* x, float bias,
                               const float* skip, std::size_t count);

/// With no `scratch`, only sets `scratch_bytes`.
void cub_sum(CUstream_st* stream, void* scratch, std::size_t& scratch_bytes, float* result, const float* values,
             std::size_t count);
