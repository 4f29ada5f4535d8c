// Runs a test on whichever back end is present.
#pragma once

#include <catch2/catch.hpp>
#include <oxide/host.hpp>
#include <type_traits>
#include <vector>

/// `{element(0), ..., element(count - 1)}`.
template <class T, class Element>
std::vector<T> table(int count, Element element) {
  std::vector<T> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.push_back(static_cast<T>(element(i)));
  return values;
}

template <class T>
std::vector<T> iota(int count) {
  return table<T>(count, [](int i) { return i; });
}

/// One column of a table whose rows have `width` elements.
template <class T>
std::vector<T> column(const std::vector<T>& rows, int width, int index) {
  return table<T>(rows.size() / width, [&](int row) { return rows[row * width + index]; });
}

struct Backend {
  oxide::Context ctx = oxide::Context::best_available();
  oxide::Stream stream = ctx.default_stream();

  template <class T>
  oxide::DeviceBuffer<T> upload(const std::vector<T>& values) const {
    return oxide::DeviceBuffer<T>::from_host(stream, values);
  }
  template <class T>
  oxide::DeviceBuffer<T> zeros(std::size_t count) const {
    return oxide::DeviceBuffer<T>::zeroed(stream, count);
  }

  /// Reports a skip unless the back end is fit.
  static bool skipped(bool fit, const char* needed) {
    if (!fit) WARN("skipped: needs " << needed);
    return !fit;
  }
};

inline constexpr oxide::LaunchConfig kOneThread{};
inline constexpr oxide::LaunchConfig kOneWarp{.block_dim = 32};
