#include <iostream>

#include "filters.oxide.hpp"
#include "shapes.oxide.hpp"

int main() try {
  auto ctx = oxide::Context::best_available();
  auto stream = ctx.default_stream();
  const auto shapes = shapes::load(ctx);
  const auto filters = filters::load(ctx);
  auto values = oxide::DeviceBuffer<int>::zeroed(stream, 2);
  const auto config = oxide::LaunchConfig::for_num_elems(values.len());
  const auto show = [&](const char* label) {
    const auto host = values.to_host(stream);
    std::cout << label << ' ' << host[0] << ' ' << host[1];
  };

  shapes.measure(stream, config, geometry::Measure::Area, {'r', 3, 4}, values);
  show("area");
  shapes.scale_i32_async(config, 2, values).sync();
  show(", scale");
  shapes.left_mark(stream, config, values);
  show(", left");
  shapes.right_mark(stream, config, values);
  show(", right");
  filters.set_weights(stream, {10, 20});
  filters.weigh(stream, config, values);
  show(", weigh");
  filters.cube_each(stream, config, values);
  show(", cube");
  std::cout << '\n';
} catch (const oxide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
