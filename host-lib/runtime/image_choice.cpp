#include "runtime/image_choice.hpp"

#include <map>
#include <oxide/host/error.hpp>
#include <span>
#include <string>
#include <tuple>

namespace oxide::detail {
namespace {

/// The CPU's architecture is 0.
bool runs_on(const CodeImage& image, std::uint32_t architecture) {
  if (image.kind == CodeImage::Cpu || architecture == 0) return image.kind == CodeImage::Cpu && architecture == 0;
  if (image.suffix == 'a') return image.architecture == architecture;
  const bool needs_family = image.kind == CodeImage::Cubin || image.suffix == 'f';
  return image.architecture <= architecture && (!needs_family || image.architecture / 10 == architecture / 10);
}

auto merit(const CodeImage& image) {
  return std::tuple(image.kind == CodeImage::Cubin, image.architecture, image.suffix == 'a', image.suffix == 'f');
}

std::string spell(const CodeImage& image) {
  if (image.kind == CodeImage::Cpu) return "the CPU";
  std::string text = (image.kind == CodeImage::Cubin ? "sm_" : "compute_") + std::to_string(image.architecture);
  if (image.suffix != 0) text += static_cast<char>(image.suffix);
  return text;
}

[[noreturn]] void refuse(const ModuleImage& module, std::uint32_t unit, const DeviceInfo& device) {
  std::string built_for;
  for (const CodeImage& image : std::span(module.images, module.image_count)) {
    if (image.unit == unit) built_for += (built_for.empty() ? "" : ", ") + spell(image);
  }
  const std::string flag = device.architecture == 0 ? "--cpu" : "--arch=sm_" + std::to_string(device.architecture);
  throw DeviceError(std::string("module '") + module.name + "' has no code for " + device.name + ", only for " +
                    built_for + ": build it with " + flag);
}

}  // namespace

std::vector<const CodeImage*> choose_images(const ModuleImage& module, const DeviceInfo& device) {
  if (module.version > kModuleImageVersion) {
    throw Error("a module was built by a later release of oxide than this host library: update the library");
  }
  std::map<std::uint32_t, const CodeImage*> best_of_unit;
  for (const CodeImage& image : std::span(module.images, module.image_count)) {
    const CodeImage*& best = best_of_unit[image.unit];
    if (runs_on(image, device.architecture) && (best == nullptr || merit(image) > merit(*best))) best = &image;
  }
  std::vector<const CodeImage*> chosen;
  for (const auto& [unit, best] : best_of_unit) {
    if (best == nullptr) refuse(module, unit, device);
    chosen.push_back(best);
  }
  return chosen;
}

}  // namespace oxide::detail
