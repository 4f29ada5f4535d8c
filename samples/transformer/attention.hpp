// The data movement round attention: splitting heads, joining them, and rotary position embeddings.
#pragma once

#include "lanes.hpp"

namespace transformer {

/// A batch of sequences. In a kernel, `head_size` counts vectors.
struct Heads {
  unsigned batch;
  unsigned tokens;
  unsigned heads;
  unsigned head_size;

  constexpr unsigned size() const { return batch * tokens * heads * head_size; }
};

inline constexpr unsigned kThreads = 256;
/// With single elements a thread takes several, to keep as many bytes in flight.
template <unsigned Lanes>
inline constexpr unsigned kItems = Lanes == 1 ? 4 : 1;

/// Calls `store(i, load(i))` for this thread's items below `count`, with all the loads first.
template <unsigned Lanes, class Load, class Store>
[[oxide::device]] void move_items(unsigned count, Load load, Store store) {
  const unsigned first = oxide::thread::blockIdx_x() * kThreads * kItems<Lanes> + oxide::thread::threadIdx_x();
  if (first >= count) return;
  decltype(load(first)) items[kItems<Lanes>];
#pragma unroll
  for (unsigned item = 0; item < kItems<Lanes>; ++item)
    items[item] = load(oxide::math::min(first + item * kThreads, count - 1));
#pragma unroll
  for (unsigned item = 0; item < kItems<Lanes>; ++item) {
    if (first + item * kThreads < count) store(first + item * kThreads, items[item]);
  }
}

template <unsigned Lanes>
oxide::LaunchConfig config_for(std::size_t count) {
  return oxide::LaunchConfig::for_num_elems((count + kItems<Lanes> - 1) / kItems<Lanes>);
}

/// Where element `i` of [batch][a][b][size] lies in [batch][b][a][size].
[[oxide::device]] inline unsigned swap_axes(unsigned i, unsigned a, unsigned b, unsigned size) {
  const unsigned row = i / size;
  const unsigned outer = row / b;
  return ((outer / a * b + row % b) * a + outer % a) * size + i % size;
}

/// Where part `part` of element `i` of [row][width] lies in [row][parts][width].
[[oxide::device]] inline unsigned interleave(unsigned i, unsigned width, unsigned parts, unsigned part) {
  return (i / width * parts + part) * width + i % width;
}

template <unsigned Lanes>
struct Qkv {
  Packed<Lanes> q, k, v;
};

template <unsigned Lanes>
[[oxide::kernel, oxide::block(kThreads)]]
void split_qkv_kernel(Slice<bf16> q, Slice<bf16> k, Slice<bf16> v, Slice<const bf16> packed, Heads shape) {
  const auto source = packed.as_vectors<Lanes>();
  const unsigned width = shape.heads * shape.head_size;
  move_items<Lanes>(
      shape.size(),
      [&](unsigned i) {
        const unsigned at = interleave(swap_axes(i, shape.heads, shape.tokens, shape.head_size), width, 3, 0);
        return Qkv<Lanes>{source[at], source[at + width], source[at + 2 * width]};
      },
      [&](unsigned i, const Qkv<Lanes>& item) {
        q.as_vectors<Lanes>()[i] = item.q;
        k.as_vectors<Lanes>()[i] = item.k;
        v.as_vectors<Lanes>()[i] = item.v;
      });
}

template <unsigned Lanes>
[[oxide::kernel, oxide::block(kThreads)]]
void join_qkv_kernel(Slice<bf16> packed, Slice<const bf16> q, Slice<const bf16> k, Slice<const bf16> v, Heads shape) {
  const auto destination = packed.as_vectors<Lanes>();
  const unsigned width = shape.heads * shape.head_size;
  move_items<Lanes>(
      shape.size(),
      [&](unsigned i) {
        const unsigned at = swap_axes(i, shape.tokens, shape.heads, shape.head_size);
        return Qkv<Lanes>{q.as_vectors<Lanes>()[at], k.as_vectors<Lanes>()[at], v.as_vectors<Lanes>()[at]};
      },
      [&](unsigned i, const Qkv<Lanes>& item) {
        destination[interleave(i, width, 3, 0)] = item.q;
        destination[interleave(i, width, 3, 1)] = item.k;
        destination[interleave(i, width, 3, 2)] = item.v;
      });
}

/// Here `shape.head_size` is half a head.
template <unsigned Lanes>
[[oxide::kernel, oxide::block(kThreads)]]
void rope_kernel(Slice<bf16> out, Slice<const bf16> x, Slice<const float> cos, Slice<const float> sin, Heads shape) {
  struct Pair {
    Packed<Lanes> first, second;
  };
  const unsigned half = shape.head_size;
  move_items<Lanes>(
      shape.size(),
      [&](unsigned i) {
        const auto a = convert<float>(x.as_vectors<Lanes>()[interleave(i, half, 2, 0)]);
        const auto b = convert<float>(x.as_vectors<Lanes>()[interleave(i, half, 2, 1)]);
        const unsigned angle = i / half / shape.heads % shape.tokens * half + i % half;
        const Floats<Lanes> c = cos.as_vectors<Lanes>()[angle];
        const Floats<Lanes> s = sin.as_vectors<Lanes>()[angle];
        return Pair{convert<bf16>(a * c - b * s), convert<bf16>(b * c + a * s)};
      },
      [&](unsigned i, const Pair& item) {
        out.as_vectors<Lanes>()[interleave(i, half, 2, 0)] = item.first;
        out.as_vectors<Lanes>()[interleave(i, half, 2, 1)] = item.second;
      });
}

/// The kernels count in 32 bits.
inline void require_shape(Input tensor, Heads shape, unsigned parts) {
  const double size = 1.0 * parts * shape.batch * shape.tokens * shape.heads * shape.head_size;
  if (size != static_cast<double>(tensor.len())) throw oxide::LaunchError("a tensor does not have the given shape");
  if (size > INT32_MAX) throw oxide::LaunchError("a tensor has 2^31 elements or more: split its batch");
}

/// [batch][token][3][head][element] to three of [batch][head][token][element].
inline void split_qkv(const Stream& stream, Output q, Output k, Output v, Input packed, Heads shape) {
  require_shape(packed, shape, 3);
  const auto launch = [&](auto lanes) {
    shape.head_size /= lanes;
    oxide::launch<split_qkv_kernel<lanes()>>(stream, config_for<lanes()>(shape.size()), q, k, v, packed, shape);
  };
  with_lanes(shape.head_size, launch, q, k, v, packed);
}

/// The inverse of `split_qkv`.
inline void join_qkv(const Stream& stream, Output packed, Input q, Input k, Input v, Heads shape) {
  require_shape(packed, shape, 3);
  const auto launch = [&](auto lanes) {
    shape.head_size /= lanes;
    oxide::launch<join_qkv_kernel<lanes()>>(stream, config_for<lanes()>(shape.size()), packed, q, k, v, shape);
  };
  with_lanes(shape.head_size, launch, q, k, v, packed);
}

/// Rotates element `j` of each head of [batch][token][head][element] with element `j + head_size / 2`.
/// `cos` and `sin` are [token][head_size / 2].
inline void rope(const Stream& stream, Output out, Input x, const oxide::DeviceView<const float>& cos,
                 const oxide::DeviceView<const float>& sin, Heads shape) {
  require_shape(x, shape, 1);
  if (shape.head_size % 2 != 0) throw oxide::LaunchError("rope: the head size must be even");
  const auto launch = [&](auto lanes) {
    shape.head_size /= 2 * lanes;
    oxide::launch<rope_kernel<lanes()>>(stream, config_for<lanes()>(shape.size()), out, x, cos, sin, shape);
  };
  with_lanes(shape.head_size / 2, launch, out, x, cos, sin);
}

}  // namespace transformer
