#include "algorithms.hpp"

#include <catch2/catch.hpp>

#include <numeric>

using namespace oxide;
using Catch::Contains;

namespace {

struct Fixture {
  template <class T>
  DeviceBuffer<T> upload(const std::vector<T>& values) const {
    return DeviceBuffer<T>::from_host(stream, values);
  }

  Context context = Context::best_available();
  Stream stream = context.default_stream();
};

template <class T>
std::vector<T> pattern(std::size_t count, int period) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(static_cast<int>(i % period) - 3);
  return values;
}

}  // namespace

TEST_CASE_METHOD(Fixture, "transform writes each element of a view, and no other") {
  const std::size_t count = GENERATE(0, 1, 3, 2047, 2048, 2049, 10'001);
  const std::size_t out_offset = GENERATE(0, 1);
  const std::size_t in_offset = GENERATE(0, 3);
  const auto a = pattern<float>(count + 4, 7);
  const auto b = pattern<float>(count, 11);
  const auto c = pattern<signed char>(count, 13);
  std::vector<float> expected(count + 2, 99);
  auto out = upload(expected);

  multiply_add(stream, out.view(out_offset, count), upload(a).view(in_offset, count), upload(b), upload(c));
  for (std::size_t i = 0; i < count; ++i) expected[out_offset + i] = a[in_offset + i] * b[i] + c[i];
  CHECK(out.to_host(stream) == expected);
}

TEST_CASE_METHOD(Fixture, "transform works in place") {
  auto values = pattern<float>(5000, 7);
  const auto c = pattern<signed char>(values.size(), 13);
  auto buffer = upload(values);
  multiply_add(stream, buffer, buffer, buffer, upload(c));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = values[i] * values[i] + c[i];
  CHECK(buffer.to_host(stream) == values);
}

TEST_CASE_METHOD(Fixture, "transform refuses another length, and a shifted view of its output") {
  auto buffer = DeviceBuffer<float>::zeroed(stream, 100);
  const auto other = DeviceBuffer<float>::zeroed(stream, 99);
  const auto bytes = DeviceBuffer<signed char>::zeroed(stream, 99);
  CHECK_THROWS_WITH(multiply_add(stream, buffer, other, other, bytes), Contains("99 elements, but the output has 100"));
  CHECK_THROWS_AS(multiply_add(stream, buffer.view(0, 99), buffer.view(1, 99), other, bytes), LaunchError);
}

TEST_CASE_METHOD(Fixture, "a function may read a slice that it captured, unless that is the output") {
  auto table = upload<int>({10, 20, 30});
  const auto keys = upload<int>({2, 0, 2});
  auto out = DeviceBuffer<int>::zeroed(stream, 3);
  look_up(stream, out, table, keys);
  CHECK(out.to_host(stream) == std::vector{30, 10, 30});
  CHECK_THROWS_AS(look_up(stream, table, table, keys), LaunchError);
}

TEST_CASE_METHOD(Fixture, "fill sets a view of any element type") {
  const std::size_t offset = GENERATE(0, 5);
  auto bytes = DeviceBuffer<unsigned char>::zeroed(stream, 20'000);
  fill_bytes(stream, bytes.view(offset, 19'001), 7);
  std::vector<unsigned char> expected(bytes.len());
  std::fill_n(expected.begin() + offset, 19'001, 7);
  CHECK(bytes.to_host(stream) == expected);

  auto points = DeviceBuffer<Point>::zeroed(stream, 3000);
  fill_points(stream, points, {1, 2, 3});
  CHECK(points.to_host(stream) == std::vector(3000, Point{1, 2, 3}));
}

TEST_CASE_METHOD(Fixture, "reduce takes its initial value once, and sums in that value's type") {
  const std::size_t count = GENERATE(0, 1, 5, 16'384, 16'387, 98'305, 300'001);
  const std::size_t offset = GENERATE(0, 1);
  std::vector<int> values(offset + count);
  std::iota(values.begin(), values.end(), 2'000'000'000);
  CHECK(sum(stream, upload(values).view(offset, count), 17) ==
        std::accumulate(values.begin() + offset, values.end(), 17L));
}

TEST_CASE_METHOD(Fixture, "reduce_into needs no identity, and takes structs") {
  const int count = GENERATE(10, 50'000);
  std::vector<Point> points(count);
  for (int i = 0; i < count; ++i) points[i] = {5 + std::abs(i - count / 2), i, -i};
  auto result = DeviceBox<Point>::zeroed(stream);
  leftmost(stream, result, upload(points), {100, 0, 0});
  CHECK(result.to_host(stream) == points[count / 2]);

  auto two = DeviceBuffer<Point>::zeroed(stream, 2);
  CHECK_THROWS_WITH(leftmost(stream, two, upload(points), {}), Contains("must have 1"));
}
