// What the samples share: their inputs, and how they report.
#pragma once

#include <cstdio>
#include <oxide/host.hpp>
#include <random>
#include <vector>

namespace sample {

/// Integers from `low` to `high`. Sums of small ones are exact in any order, so results can be compared with `==`.
template <class T>
std::vector<T> random_integers(std::size_t count, int low, int high) {
  static std::minstd_rand engine;  // NOLINT(bugprone-random-generator-seed): every run gets the same input.
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(std::uniform_int_distribution(low, high)(engine));
  return values;
}

/// `a * transpose(b)`, where both have rows of `k` elements.
template <class Result, class T>
std::vector<Result> product_with_transpose(const std::vector<T>& a, const std::vector<T>& b, std::size_t k) {
  std::vector<Result> product;
  for (std::size_t row = 0; row < a.size(); row += k) {
    for (std::size_t column = 0; column < b.size(); column += k) {
      float sum = 0;
      for (std::size_t i = 0; i < k; ++i) sum += a[row + i] * b[column + i];
      product.push_back(sum);
    }
  }
  return product;
}

/// Prints the outcome, and returns the exit status.
inline int verdict(const char* what, const oxide::Context& ctx, bool right) {
  std::printf("%s on %s: %s\n", what, ctx.name().c_str(), right ? "right" : "WRONG");
  return right ? 0 : 1;
}

/// Returns the exit status that CTest shows as skipped.
inline int skip(const char* needed) {
  std::printf("skipped: this sample needs %s\n", needed);
  return 77;
}

}  // namespace sample
