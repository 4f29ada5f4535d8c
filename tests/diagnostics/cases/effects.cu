#include <oxide/device.hpp>
using namespace oxide;

struct Point {
  float x, y;
  [[oxide::device, oxide::pure]] float sum() const { return x + y; }
};

[[oxide::device, oxide::pure]] Point turn(Point point, const Point& by, int which) {
  constexpr float kSigns[] = {1, -1};
  float parts[2] = {point.x, point.y};
  parts[which & 1] *= kSigns[which & 1];
  return {math::sqrt(parts[0]) + by.sum(), parts[1]};
}

[[oxide::device, oxide::readonly]] float own(Slice<const float> in) { return in[thread::threadIdx_x()]; }

// expected-note@+1 {{marked here}}
[[oxide::device, oxide::pure]] float reads(Slice<const float> in) {
  return in[0];  // expected-error {{'reads' is marked 'oxide::pure', but it reads memory [oxide-attribute]}}
}

// expected-note@+1 {{marked here}}
[[oxide::device, oxide::pure]] inline unsigned asks() {
  return thread::threadIdx_x();  // expected-error {{but it depends on the thread or the launch}}
}

[[oxide::device]] void store(float& place) { place = 1; }
// expected-note@+1 {{marked here}}
[[oxide::device, oxide::readonly]] void writes(Slice<float> out) {
  float local;
  store(local);
  store(out[0]);  // expected-error {{'writes' is marked 'oxide::readonly', but it writes memory}}
}

// expected-note@+1 {{marked here}}
[[oxide::device, oxide::readonly]] void counts(DeviceAtomicU32& count) {
  count.fetch_add(1, AtomicOrdering::Relaxed);  // expected-error {{but it writes memory}}
}

// expected-note@+1 {{marked here}}
[[oxide::device, oxide::readonly]] void waits() {
  thread::sync_threads();  // expected-error {{but it waits for other threads}}
}

extern "C" [[oxide::device, oxide::pure]] float believed(float);
extern "C" [[oxide::device]] float unknown(float);
// expected-note@+1 {{marked here}}
[[oxide::device, oxide::pure]] float calls(float x) {
  x = believed(x);
  return unknown(x);  // expected-error {{but it calls 'unknown'}}
}
