#include <dlfcn.h>

#include <oxide/dlpack.hpp>

#include "fixture.hpp"

namespace oxide::test {
namespace {

/// A tensor that another library owns.
struct ForeignTensor {
  Values values = iota(6);
  std::int64_t shape[2] = {2, 3};
  std::int64_t strides[2] = {3, 1};
  int deletions = 0;
  DLManagedTensor managed{.dl_tensor = {values.data(), {kDLCPU, 0}, 2, {kDLUInt, 32, 1}, shape, strides, 0},
                          .manager_ctx = &deletions,
                          .deleter = [](DLManagedTensor* tensor) { ++*static_cast<int*>(tensor->manager_ctx); }};
};

bool has_gpu() {
  if (Context::gpu_count() == 0) WARN("skipped: no GPU");
  return Context::gpu_count() > 0;
}

/// Calls the driver as another library would.
template <class... Arguments>
int call_driver(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name))(arguments...);
}

}  // namespace

TEST_CASE("foreign memory is ordered across its views, and released after its work", "[interop]") {
  const Context context = Context::cpu();
  const Stream stream = context.new_stream();
  const Stream other = context.new_stream();
  const auto module = host_kernels::load(context);
  ForeignTensor tensor;

  module.slow_copy(stream, over(6), Buffer::from_host(stream, iota(6, 10)),
                   from_dlpack<unsigned>(context, DlpackTensor(&tensor.managed)), Fixture::kSlow);
  const auto again = DeviceView<unsigned>::from_raw(context, tensor.values.data() + 4, 2);
  CHECK(again.to_host(other) == Values{14, 15});
  stream.sync();
  CHECK(tensor.deletions == 1);
}

TEST_CASE("a tensor that is no slice of this type is refused, and still released", "[interop]") {
  const Context context = Context::cpu();
  ForeignTensor tensor;
  DLTensor& description = tensor.managed.dl_tensor;
  std::string cause;
  SECTION("element type") {
    description.dtype.code = kDLFloat;
    cause = "element type";
  }
  SECTION("device") {
    description.device.device_type = kDLCUDA;
    cause = "another device";
  }
  SECTION("transposed") {
    std::swap(tensor.strides[0], tensor.strides[1]);
    cause = "not contiguous";
  }
  SECTION("negative extent") {
    tensor.shape[0] = -2;
    cause = "shape";
  }
  CHECK_REFUSED(from_dlpack<unsigned>(context, DlpackTensor(&tensor.managed)), cause);
  CHECK(tensor.deletions == 1);
}

TEST_CASE("foreign work is ordered as a kernel is", "[interop]") {
  const Context context = Context::cpu();
  const Stream stream = context.new_stream();
  Buffer in = Buffer::zeroed(stream, 1);
  Buffer out = Buffer::zeroed(stream, 1);
  host_kernels::load(context).slow_copy(stream, over(1), Buffer::from_host(stream, {7}), in, Fixture::kSlow);
  run_foreign(context.new_stream(), {reads(in), writes(out)}, [&] { *out.data() = *in.data() + 1; });
  CHECK(out.to_host(stream) == Values{8});
  CHECK_REFUSED(run_foreign(Context::cpu().default_stream(), {reads(in)}, [] {}), "another context");
}

TEST_CASE("every Context on a GPU is one context, with native handles", "[gpu]") {
  if (!has_gpu()) return;
  const Fixture with;
  CHECK(Context(0) == with.context);
  CHECK(with.context.native_handle() != nullptr);
  CHECK(with.stream.record().native_handle() != nullptr);
  CHECK(with.zeros(1).zero_async().record().native_handle() != nullptr);
  CHECK_REFUSED(with.stream.wait(Context::cpu().default_stream().record()), "one is on a GPU");
}

TEST_CASE("a borrowed stream may be destroyed after its last use", "[gpu]") {
  if (!has_gpu()) return;
  const Fixture with;
  Buffer out = with.zeros(2);
  {
    const Stream owner = with.context.new_stream();
    const Stream borrowed = Stream::borrow(with.context, owner.native_handle());
    with.module.slow_copy(borrowed, over(2), Buffer::from_host(borrowed, {1, 2}), out, Fixture::kSlow);
  }
  CHECK(out.to_host(with.other) == Values{1, 2});
}

TEST_CASE("a borrowed stream is refused while its owner captures it, and the capture survives", "[gpu]") {
  if (!has_gpu()) return;
  const Fixture with;
  Buffer in = with.buffer({1, 2});
  Buffer out = with.zeros(2);
  const Event earlier = with.stream.record();
  const Stream borrowed = Stream::borrow(with.context, with.other.native_handle());
  REQUIRE(call_driver("cuCtxSetCurrent", with.context.native_handle()) == 0);
  REQUIRE(call_driver("cuStreamBeginCapture_v2", borrowed.native_handle(), /*mode=*/0) == 0);

  CHECK_REFUSED(with.module.add(borrowed, over(2), in, in, out), "being captured");
  CHECK_REFUSED(out.to_host(borrowed), "being captured");
  CHECK_REFUSED(Buffer::zeroed(borrowed, 1), "being captured");
  CHECK_REFUSED(out.zero_async().start(borrowed).sync(), "being captured");
  CHECK_REFUSED(run_foreign(borrowed, {reads(in)}, [] { FAIL("it ran"); }), "being captured");
  CHECK_REFUSED(borrowed.record(), "being captured");
  CHECK_REFUSED(borrowed.wait(earlier), "being captured");
  CHECK_REFUSED(borrowed.sync(), "being captured");

  void* graph = nullptr;
  REQUIRE(call_driver("cuStreamEndCapture", borrowed.native_handle(), &graph) == 0);
  CHECK(call_driver("cuGraphDestroy", graph) == 0);
  with.module.add(borrowed, over(2), in, in, out);
  CHECK(out.to_host(borrowed) == Values{2, 4});
}

TEST_CASE("independent work overlaps on a GPU", "[gpu]") {
  if (!has_gpu()) return;
  const Fixture with;
  Buffer all = with.buffer({1, 2, 3});
  with.module.slow_copy(with.stream, over(1), all.view(0, 1), all.view(1, 1), 50 * Fixture::kSlow);
  const Event slow = with.stream.record();
  with.module.add(with.other, over(1), all.view(0, 1), all.view(0, 1), all.view(2, 1));
  with.other.sync();
  CHECK_FALSE(slow.ready());
  CHECK(all.to_host(with.other) == Values{1, 1, 2});
}

TEST_CASE("the branches of a zip, and separate operations, overlap on a GPU", "[gpu]") {
  if (!has_gpu()) return;
  const Fixture with;
  Buffer source = with.zeros(1);
  const DeviceOperation slow = with.module.slow_copy_async(over(1), source, with.zeros(1), 50 * Fixture::kSlow);
  const auto quick = source.to_host_async();
  const DeviceFuture all = source.copy_from_host_async(Values{7}).and_then(zip(slow, quick)).start();
  CHECK(quick.result() == Values{7});
  for (int i = 0; i < 20; ++i) source.to_host_async().sync();
  CHECK_FALSE(all.ready());
}

}  // namespace oxide::test
