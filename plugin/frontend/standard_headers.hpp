// Lets the standard library be included in a file that goes without CUDA's headers.
#pragma once

namespace clang {
class Preprocessor;
}  // namespace clang

namespace oxide::frontend {

/// Clang's CUDA wrapper of <algorithm> ends in declarations that use `__host__` and `__device__`. This defines the two
/// for just that stretch: defined throughout, they would make other wrappers ask for the rest of CUDA.
void support_standard_headers(clang::Preprocessor& preprocessor);

}  // namespace oxide::frontend
