// RMSNorm, softmax and cross-entropy over the rows of a `bf16` matrix, computed in `float`.
#pragma once

#include <cfloat>

#include "row.hpp"

namespace transformer {

namespace math = oxide::math;

/// A row's largest value, and the sum of `exp(value - largest)`.
struct Exponentials {
  float largest = -FLT_MAX;
  float sum = 0;
};

[[oxide::device]] inline float exp_of(float x) { return math::fast_exp2(x * 1.44269504f); }

template <class Team, unsigned Lanes>
[[oxide::device]] Exponentials exponentials_of(Row<Team, Lanes>& row) {
  Exponentials own;
  row.read([&](const Floats<kBatch>& values) {
    float largest = own.largest;
    for (const float value : values.lanes) largest = math::max(largest, value);
    own = {largest, own.sum * exp_of(own.largest - largest)};
    for (const float value : values.lanes) own.sum += exp_of(value - largest);
  });
  const typename Team::Group team;
  const float largest = cg::reduce(team, own.largest, cg::Max{});
  return {largest, cg::reduce(team, own.sum * exp_of(own.largest - largest))};
}

template <class Team, unsigned Lanes>
[[oxide::kernel, oxide::launch_bounds(kMaxRowThreads, 1)]]
void rms_norm_kernel(Slice<bf16> out, Slice<const bf16> x, Slice<const bf16> weight, Matrix matrix, float epsilon) {
  const auto weights = weight.as_vectors<Lanes>().subslice(0, matrix.length);
  Row<Team, Lanes> row(x, matrix, 0);
  float squares = 0;
  row.read([&](const Floats<kBatch>& values) {
    for (const float value : values.lanes) squares += value * value;
  });
  const float scale = math::rsqrt(cg::reduce(typename Team::Group{}, squares) / (matrix.length * Lanes) + epsilon);
  row.transform(
      out, [&](unsigned column, Floats<Lanes> values) { return values * scale * convert<float>(weights[column]); });
}

template <class Team, unsigned Lanes>
[[oxide::kernel, oxide::launch_bounds(kMaxRowThreads, 1)]]
void softmax_kernel(Slice<bf16> out, Slice<const bf16> x, Matrix matrix) {
  Row<Team, Lanes> row(x, matrix, -math::kInfinity);
  const Exponentials all = exponentials_of(row);
  const float scale = math::fast_divide(1, all.sum);
  row.transform(out, [&](unsigned /*column*/, Floats<Lanes> values) {
    for (float& value : values.lanes) value = exp_of(value - all.largest) * scale;
    return values;
  });
}

template <class Team, unsigned Lanes>
[[oxide::kernel, oxide::launch_bounds(kMaxRowThreads, 1)]]
void cross_entropy_kernel(Slice<float> losses, Slice<const bf16> logits, Slice<const int> targets, Matrix matrix) {
  Row<Team, Lanes> row(logits, matrix, -math::kInfinity);
  const bool writes = Team::rank() == 0 && Team::row() < matrix.rows;
  const int target = writes ? targets[Team::row()] : 0;
  const Exponentials all = exponentials_of(row);
  if (!writes) return;
  const float chosen = row_of<Team, 1>(logits, {matrix.rows, matrix.length * Lanes})[target].x();
  losses[Team::row()] = math::log(all.sum) + all.largest - chosen;
}

/// The rows are as long as `weight`.
inline void rms_norm(const Stream& stream, Output out, Input x, Input weight, float epsilon = 1e-6f) {
  const auto launch = [&](auto team, auto lanes, const oxide::LaunchConfig& config, Matrix matrix) {
    oxide::launch<rms_norm_kernel<decltype(team), lanes()>>(stream, config, out, x, weight, matrix, epsilon);
  };
  with_rows(x, weight.len(), launch, out, weight);
}

inline void softmax(const Stream& stream, Output out, Input x, unsigned columns) {
  const auto launch = [&](auto team, auto lanes, const oxide::LaunchConfig& config, Matrix matrix) {
    oxide::launch<softmax_kernel<decltype(team), lanes()>>(stream, config, out, x, matrix);
  };
  with_rows(x, columns, launch, out);
}

/// One loss for each row. A target outside its row traps.
inline void cross_entropy(const Stream& stream, const oxide::DeviceView<float>& losses, Input logits,
                          const oxide::DeviceView<const int>& targets, unsigned columns) {
  const auto launch = [&](auto team, auto lanes, const oxide::LaunchConfig& config, Matrix matrix) {
    oxide::launch<cross_entropy_kernel<decltype(team), lanes()>>(stream, config, losses, logits, targets, matrix);
  };
  with_rows(logits, columns, launch);
}

}  // namespace transformer
