// RMSNorm, softmax and cross-entropy over the rows of a `bf16` matrix, computed in `float`.
#pragma once

#include <cfloat>

#include "row.hpp"

namespace transformer {

namespace cg = oxide::cooperative_groups;
namespace math = oxide::math;

/// A row's largest value, and the sum of `exp(value - largest)`.
struct Exponentials {
  float largest = -FLT_MAX;
  float sum = 0;
};

[[oxide::device]] inline float exp_of(float x) { return math::fast_exp2(x * 1.44269504f); }

template <unsigned Lanes>
[[oxide::device]] Exponentials exponentials_of(const Row<Lanes>& row) {
  Exponentials own;
  row.for_each([&](const Floats<kBatch>& values) {
    float largest = own.largest;
    for (const float value : values.lanes) largest = math::max(largest, value);
    own = {largest, own.sum * exp_of(own.largest - largest)};
    for (const float value : values.lanes) own.sum += exp_of(value - largest);
  });
  const float largest = cg::reduce(cg::this_thread_block(), own.largest, cg::Max{});
  return {largest, cg::reduce(cg::this_thread_block(), own.sum * exp_of(own.largest - largest))};
}

template <unsigned Lanes>
[[oxide::kernel, oxide::launch_bounds(kMaxRowThreads, 2)]]
void rms_norm_kernel(Slice<bf16> out, Slice<const bf16> x, Slice<const bf16> weight, unsigned length, float epsilon) {
  const auto weights = weight.as_vectors<Lanes>().subslice(0, length);
  const Row<Lanes> row(x, length, 0);
  float squares = 0;
  row.for_each([&](const Floats<kBatch>& values) {
    for (const float value : values.lanes) squares += value * value;
  });
  const float scale = math::rsqrt(cg::reduce(cg::this_thread_block(), squares) / (length * Lanes) + epsilon);
  row.transform(
      out, [&](unsigned column, Floats<Lanes> values) { return values * scale * convert<float>(weights[column]); });
}

template <unsigned Lanes>
[[oxide::kernel, oxide::launch_bounds(kMaxRowThreads, 2)]]
void softmax_kernel(Slice<bf16> out, Slice<const bf16> x, unsigned length) {
  const Row<Lanes> row(x, length, -math::kInfinity);
  const Exponentials all = exponentials_of(row);
  const float scale = math::fast_divide(1, all.sum);
  row.transform(out, [&](unsigned /*column*/, Floats<Lanes> values) {
    for (float& value : values.lanes) value = exp_of(value - all.largest) * scale;
    return values;
  });
}

template <unsigned Lanes>
[[oxide::kernel, oxide::launch_bounds(kMaxRowThreads, 2)]]
void cross_entropy_kernel(Slice<float> losses, Slice<const bf16> logits, Slice<const int> targets, unsigned length) {
  const unsigned number = oxide::thread::blockIdx_x();
  const Row<Lanes> row(logits, length, -math::kInfinity);
  const float chosen = row_of<1>(logits, length * Lanes)[targets[number]].x();
  const Exponentials all = exponentials_of(row);
  if (oxide::thread::threadIdx_x() == 0) losses[number] = math::log(all.sum) + all.largest - chosen;
}

inline std::size_t row_count(Input matrix, std::size_t columns) {
  if (columns == 0 || matrix.len() % columns != 0) throw oxide::LaunchError("the matrix is not made of whole rows");
  return matrix.len() / columns;
}

/// The rows are as long as `weight`.
inline void rms_norm(const Stream& stream, Output out, Input x, Input weight, float epsilon = 1e-6f) {
  const auto columns = static_cast<unsigned>(weight.len());
  const auto config = config_for_rows(row_count(x, columns), columns);
  with_lanes(
      columns,
      [&](auto lanes) {
        oxide::launch<rms_norm_kernel<lanes()>>(stream, config, out, x, weight, columns / lanes, epsilon);
      },
      out, x, weight);
}

inline void softmax(const Stream& stream, Output out, Input x, unsigned columns) {
  const auto config = config_for_rows(row_count(x, columns), columns);
  with_lanes(
      columns, [&](auto lanes) { oxide::launch<softmax_kernel<lanes()>>(stream, config, out, x, columns / lanes); },
      out, x);
}

/// One loss for each row. A target outside its row traps.
inline void cross_entropy(const Stream& stream, const oxide::DeviceView<float>& losses, Input logits,
                          const oxide::DeviceView<const int>& targets, unsigned columns) {
  const auto config = config_for_rows(row_count(logits, columns), columns);
  with_lanes(
      columns,
      [&](auto lanes) {
        oxide::launch<cross_entropy_kernel<lanes()>>(stream, config, losses, logits, targets, columns / lanes);
      },
      logits);
}

}  // namespace transformer
