#include "cpu/executor.hpp"

#include <algorithm>
#include <stdexcept>

#include "cpu/grid.hpp"
#include "cpu/memory.hpp"

namespace oxide::cpu {

Module::Module(const Image& image) : image_(&image) {
  if (image.version > kImageVersion)
    throw std::invalid_argument("the module's CPU code has format " + std::to_string(image.version) +
                                ", and needs a later release of oxide");
  globals_ = allocate_aligned(image.initial_globals.count);
  std::ranges::copy(image.initial_globals, globals_.get());
}

const KernelCode* Module::kernel(std::string_view symbol) const {
  const KernelCode* found = std::ranges::find(image_->kernels, symbol, &KernelCode::symbol);
  return found == image_->kernels.end() ? nullptr : found;
}

std::span<std::byte> Module::global(std::string_view symbol) const {
  const Variable* found = std::ranges::find(image_->globals, symbol, &Variable::symbol);
  if (found == image_->globals.end()) return {};
  return {globals_.get() + found->position, found->bytes};
}

std::optional<Fault> Module::run(const KernelCode& kernel, const Launch& launch) const {
  try {
    Grid(*image_, kernel, launch, globals_.get()).run();
    return std::nullopt;
  } catch (Fault& fault) {
    return std::move(fault);
  }
}

}  // namespace oxide::cpu
