// Each transformer kernel with inputs of a given shape, and a plain host version to compare it with.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "attention.hpp"
#include "elementwise.hpp"
#include "normalization.hpp"

namespace transformer {

struct Case {
  std::string name;
  /// Read and written, if each element moves once.
  std::size_t bytes;
  std::function<void()> enqueue;
  std::function<bool()> is_right;
};

/// Every tensor starts `offset` elements into its buffer.
class Cases {
 public:
  Cases(const Stream& stream, std::size_t offset) : stream_(stream), offset_(offset) {}

  template <class T>
  std::vector<Case> elementwise(std::size_t count) const {
    const auto a = tensor<T>(count, 1);
    const auto b = tensor<T>(count, 2);
    const auto out = tensor<T>(count, 3);
    const std::string type = sizeof(T) == 2 ? ", bf16" : ", f32";
    const std::size_t bytes = count * sizeof(T);
    const auto exact_gelu = [](double x) {
      return 0.5 * x * (1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x)));
    };
    return {{"residual" + type, 3 * bytes, [=, *this] { residual<T>(stream_, out, a, b); },
             matches(out, [](std::size_t i) { return value(i, 1) + value(i, 2); })},
            {"GELU" + type, 2 * bytes, [=, *this] { gelu<T>(stream_, out, a); },
             matches(
                 out, [=](std::size_t i) { return exact_gelu(value(i, 1)); }, sizeof(T) == 2 ? 2e-3 : 1e-6)},
            {"SwiGLU" + type, 3 * bytes, [=, *this] { swiglu<T>(stream_, out, a, b); },
             matches(out, [](std::size_t i) { return value(i, 1) / (1 + std::exp(-value(i, 1))) * value(i, 2); })}};
  }

  std::vector<Case> attention(Heads shape) const {
    const std::size_t size = shape.size();
    const std::size_t width = shape.heads * shape.head_size;
    const std::size_t half = shape.head_size / 2;
    const auto packed = tensor<bf16>(3 * size, 1);
    const auto joined = tensor<bf16>(3 * size, 2);
    const auto q = tensor<bf16>(size, 3);
    const auto k = tensor<bf16>(size, 4);
    const auto v = tensor<bf16>(size, 5);
    const auto cos = tensor<float>(shape.tokens * half, 6);
    const auto sin = tensor<float>(shape.tokens * half, 7);

    const auto holds_part = [=, *this](Input heads, std::size_t part) {
      return matches(heads, [=](std::size_t i) {
        const std::size_t token = i / shape.head_size % shape.tokens + i / (width * shape.tokens) * shape.tokens;
        const std::size_t head = i / shape.head_size / shape.tokens % shape.heads;
        return value((token * 3 + part) * width + head * shape.head_size + i % shape.head_size, 1);
      })();
    };
    const auto rotated = [=](std::size_t i) {
      const std::size_t angle = i / width % shape.tokens * half + i % half;
      const double partner = i % shape.head_size < half ? -value(i + half, 1) : value(i - half, 1);
      return value(i, 1) * value(angle, 6) + partner * value(angle, 7);
    };
    return {{"QKV permute", 12 * size, [=, *this] { split_qkv(stream_, q, k, v, packed, shape); },
             [=] { return holds_part(q, 0) && holds_part(k, 1) && holds_part(v, 2); }},
            {"QKV unpermute", 12 * size, [=, *this] { join_qkv(stream_, joined, q, k, v, shape); },
             matches(joined, [](std::size_t i) { return value(i, 1); })},
            {"RoPE", 4 * size, [=, *this] { rope(stream_, q, packed.view(0, size), cos, sin, shape); },
             matches(q, rotated)}};
  }

  std::vector<Case> normalization(std::size_t rows, unsigned columns) const {
    const auto x = tensor<bf16>(rows * columns, 1);
    const auto weight = tensor<bf16>(columns, 2);
    const auto out = tensor<bf16>(rows * columns, 3);
    const auto losses = tensor<float>(rows, 4);
    auto targets = std::vector<int>(rows);
    for (std::size_t row = 0; row < rows; ++row) targets[row] = static_cast<int>((row + 1) * 7919 % columns);
    const oxide::DeviceView<const int> device_targets = oxide::DeviceBuffer<int>::from_host(stream_, targets);

    // A function from a row to the sum of `term` over it, which remembers the last row.
    const auto row_sum = [columns](auto term) {
      return [=, last = SIZE_MAX, sum = 0.0](std::size_t row) mutable {
        if (row != last) {
          sum = 0;
          for (std::size_t i = row * columns; i < (row + 1) * columns; ++i) sum += term(value(i, 1));
        }
        last = row;
        return sum;
      };
    };
    auto squares = row_sum([](double value) { return value * value; });
    auto exponentials = row_sum([](double value) { return std::exp(value); });
    const std::size_t bytes = rows * columns * sizeof(bf16);
    return {{"RMSNorm", 2 * bytes, [=, *this] { rms_norm(stream_, out, x, weight); },
             matches(out,
                     [=](std::size_t i) mutable {
                       return value(i, 1) * value(i % columns, 2) / std::sqrt(squares(i / columns) / columns + 1e-6);
                     })},
            {"softmax", 2 * bytes, [=, *this] { softmax(stream_, out, x, columns); },
             matches(
                 out, [=](std::size_t i) mutable { return std::exp(value(i, 1)) / exponentials(i / columns); }, 0)},
            {"cross-entropy", bytes, [=, *this] { cross_entropy(stream_, losses, x, device_targets, columns); },
             matches(losses, [=](std::size_t row) mutable {
               return std::log(exponentials(row)) - value(row * columns + targets[row], 1);
             })}};
  }

 private:
  /// Element `i` of the tensor with this seed: scattered from -4 to 4, and exact in `bf16`.
  static constexpr double value(std::size_t i, unsigned seed) {
    const std::uint64_t mixed = (i + 1000003 * seed) * 0x9e3779b97f4a7c15;
    return static_cast<int>((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> 56) / 32.0 - 4;
  }

  template <class T>
  oxide::DeviceView<T> tensor(std::size_t count, unsigned seed) const {
    const auto view = oxide::DeviceBuffer<T>::uninitialized(stream_, offset_ + count).view(offset_, count);
    oxide::launch<generate<T>>(stream_, oxide::LaunchConfig::for_num_elems(count), view, seed);
    return view;
  }

  template <class T>
  [[oxide::kernel]] static void generate(oxide::DisjointSlice<T> out, unsigned seed) {
    if (auto slot = out.get_mut_indexed()) *slot = static_cast<T>(static_cast<float>(value(slot.index(), seed)));
  }

  /// Compares every element of a small tensor, and a million spread over a large one.
  template <class T, class Expected>
  std::function<bool()> matches(const oxide::DeviceView<T>& tensor, Expected expected, double slack = 1e-6) const {
    return [=, stream = stream_]() mutable {
      const auto values = tensor.to_host(stream);
      const double tolerance = sizeof(T) == 2 ? 0.005 : 1e-5;
      for (std::size_t i = 0; i < values.size(); i += values.size() >> 20 | 1) {
        const double wanted = expected(i);
        if (!(std::abs(static_cast<float>(values[i]) - wanted) <= tolerance * std::abs(wanted) + slack)) return false;
      }
      return true;
    };
  }

  Stream stream_;
  std::size_t offset_;
};

}  // namespace transformer
