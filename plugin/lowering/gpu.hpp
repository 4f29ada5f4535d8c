// The passes that turn checked kernels into code for a GPU.
#pragma once

#include <memory>

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace oxide::manifest {
struct Manifest;
}  // namespace oxide::manifest

namespace oxide::lowering {

/// Adds the passes to a device compilation, at any optimisation level. `manifest` is read when they run, so it may be
/// filled in later. They set each kernel's `remaining_checks`, and embed the result in the image.
/// Checks take their lines from the debug locations.
void register_gpu_passes(llvm::PassBuilder& builder, const std::shared_ptr<manifest::Manifest>& manifest);

}  // namespace oxide::lowering
