// The sample's kernel, and the steps that lead up to it.
#include "../../../samples/wgmma_gemm/kernels.cu"

[[oxide::kernel]] constexpr auto square_tiles = tiled_product<128, 1, 1>;
[[oxide::kernel]] constexpr auto wide_tiles = tiled_product<256, 1, 1>;
[[oxide::kernel]] constexpr auto banded = tiled_product<256, 16, 1>;
