#include "fixture.hpp"
#include "runtime/image_choice.hpp"

namespace oxide::test {
namespace {

/// The position of the image chosen for a GPU, or why there is none.
std::string choice(const std::vector<CodeImage>& images, std::uint32_t architecture) {
  const ModuleImage module{kModuleImageVersion, static_cast<std::uint32_t>(images.size()), images.data(), "m"};
  try {
    return std::to_string(detail::choose_images(module, {"this GPU", 0, architecture}).at(0) - images.data());
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("the best image that a GPU can run is chosen", "[image]") {
  const std::vector<CodeImage> images{{CodeImage::Cpu},
                                      {CodeImage::Cubin, 0, 80},
                                      {CodeImage::Cubin, 0, 86},
                                      {CodeImage::Ptx, 0, 90},
                                      {CodeImage::Cubin, 0, 90, 'a'},
                                      {CodeImage::Cubin, 0, 90},
                                      {CodeImage::Cubin, 0, 100, 'a'},
                                      {CodeImage::Ptx, 0, 120, 'f'}};
  const auto [architecture, expected] = GENERATE(table<std::uint32_t, std::string>(
      {{0, "0"}, {80, "1"}, {89, "2"}, {90, "4"}, {100, "6"}, {103, "3"}, {121, "7"}, {130, "3"}}));
  CHECK(choice(images, architecture) == expected);
}

TEST_CASE("a module with no code for the device names the flag to pass", "[image]") {
  const std::vector<CodeImage> images{{CodeImage::Cubin, 0, 90, 'a'}, {CodeImage::Ptx, 0, 90, 'a'}};
  CHECK(choice(images, 100) ==
        "module 'm' has no code for this GPU, only for sm_90a, compute_90a: build it with --arch=sm_100");
  CHECK_THAT(choice(images, 0), Catch::EndsWith("build it with --cpu"));
  CHECK_THAT(choice({{CodeImage::Cubin, 0, 80}, {CodeImage::Cubin, 1, 90}}, 80), Catch::Contains("only for sm_90"));
}

TEST_CASE_METHOD(Fixture, "a header from another build of the module is refused", "[image]") {
  ModuleImage rebuilt = oxide_module_host_kernels;
  const ModuleInterface stale{&rebuilt, rebuilt.interface_hash++, {}};
  CHECK_THAT(error_of<Error>([&] { LoadedModule::load(context, stale); }),
             Catch::StartsWith("host_kernels.oxide.hpp was generated for another build"));
  const LoadedModule loading = LoadedModule::start_loading(context, stale);
  CHECK_THAT(error_of<Error>([&] { loading.operation(0, {}).sync(); }), Catch::Contains("another build"));
}

TEST_CASE_METHOD(Fixture, "a module from a later release, or with a damaged manifest, is refused", "[image]") {
  ModuleImage image = oxide_module_host_kernels;
  std::vector<CodeImage> code(image.images, image.images + image.image_count);
  image.images = code.data();
  const auto load = [&] { LoadedModule::load(context, {&image, image.interface_hash, {}}); };
  for (CodeImage& each : code) {
    each.manifest = "{\"format\": 1, \"kernels\": [";
    each.manifest_size = std::string_view(each.manifest).size();
  }
  CHECK_THAT(error_of<Error>(load), Catch::StartsWith("cannot load a module"));
  ++image.version;
  CHECK_THAT(error_of<Error>(load), Catch::Contains("later release"));
}

TEST_CASE_METHOD(Fixture, "arguments that are not the image's are refused", "[image]") {
  const char* const symbols[] = {"_Z15assert_positivei", "missing"};
  const auto loaded =
      LoadedModule::load(context, {&oxide_module_host_kernels, oxide_module_host_kernels.interface_hash, symbols});
  CHECK_REFUSED(loaded.launch(0, stream, {}, 1, 2), "it takes 1 arguments, not 2");
  CHECK_REFUSED(loaded.launch(0, stream, {}, 1.0), "4 bytes on the device and 8 on the host");
  CHECK_REFUSED(loaded.launch(1, stream, {}), "'missing': it was not compiled for");
}

TEST_CASE("only best_available falls back to the CPU, and says so", "[image]") {
  CHECK_FALSE(Context::cpu().is_gpu());
  CHECK(Context::cpu() != Context::cpu());
  CHECK_THAT(error_of<DeviceError>([] { Context{Context::gpu_count()}; }), Catch::Matches("no (NVIDIA driver|GPU).*"));
  const Context best = Context::best_available();
  CHECK(best.is_gpu() == (Context::gpu_count() > 0));
  CHECK(best.name().starts_with("CPU executor (no ") == !best.is_gpu());
}

}  // namespace oxide::test
