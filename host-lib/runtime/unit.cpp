#include "runtime/unit.hpp"

#include <oxide/host/error.hpp>
#include <stdexcept>

#include "manifest/json.hpp"
#include "runtime/runtime.hpp"

namespace oxide::detail {
namespace {

std::string_view manifest_of(const CodeImage& image) {
  if (image.manifest == nullptr && image.kind == CodeImage::Cpu)
    return static_cast<const cpu::Image*>(image.code)->manifest;
  const std::string_view text(image.manifest, image.manifest_size);
  return text.substr(0, text.find('\0'));
}

}  // namespace

Unit::Unit(Runtime& runtime, const CodeImage& image)
    : Unit(runtime, manifest_of(image), [&](const auto& manifest) { return runtime.backend().load(image, manifest); }) {
}

Unit::Unit(Runtime& runtime, const RegisteredKernel& kernel)
    : Unit(runtime, kernel.manifest,
           [&](const auto& manifest) { return runtime.backend().borrow_program(kernel.module, manifest); }) {}

Unit::Unit(Runtime& runtime, std::string_view manifest, const Load& load) : runtime_(runtime) {
  try {
    code_->manifest = manifest::from_json(manifest);
    code_->program = load(code_->manifest);
    std::size_t position = 0;
    for (const manifest::Kernel& kernel : code_->manifest.kernels) {
      launchers_.try_emplace(kernel.symbol, runtime, kernel, code_->program->function(position++), variables_);
    }
  } catch (const std::invalid_argument& error) {
    throw Error(std::string("cannot load a module: ") + error.what());
  }
}

Unit::~Unit() {
  {
    const auto held = runtime_.lock();
    runtime_.retire(variables_.conflicts(Access::to_everything(/*writes=*/true)), std::move(code_));
  }
  runtime_.collect();
}

Launcher* Unit::launcher(std::string_view symbol) {
  const auto found = launchers_.find(symbol);
  return found == launchers_.end() ? nullptr : &found->second;
}

}  // namespace oxide::detail
