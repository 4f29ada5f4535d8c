#include <oxide/cuda.hpp>
// CCCL's headers need those that the one above brings.
#include <cuda/std/atomic>
#include <cuda/std/mdspan>
#include <cuda/std/tuple>
#include <cuda/std/utility>
#include <cuda/std/variant>
using namespace oxide;

[[oxide::kernel, oxide::block(6)]]
void standard_types(DisjointSlice<int> out, Slice<int> total) {
  static SharedArray<int, 6> cells;
  const cuda::std::mdspan<int, cuda::std::extents<int, 2, 3>> matrix(&cells[0]);
  const int t = threadIdx.x;
  const auto [row, column] = cuda::std::pair(t / 3, t % 3);
  matrix(row, column) = t;
  __syncthreads();

  const auto transposed = cuda::std::tuple(matrix(t % 2, t / 2), 10);
  cuda::std::variant<int, float> number = 100;
  if (t == 1) number = 200.5F;
  const int offset = cuda::std::holds_alternative<int>(number) ? cuda::std::get<int>(number) : 200;
  *out.get_mut_indexed() = cuda::std::get<0>(transposed) * cuda::std::get<1>(transposed) + offset;
  cuda::std::atomic_ref<int>(total[0]).fetch_add(t);
}
