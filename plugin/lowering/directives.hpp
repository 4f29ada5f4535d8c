// What a device image says about its kernels.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace oxide::manifest {
struct Kernel;
struct Manifest;
}  // namespace oxide::manifest

namespace oxide::lowering {

/// Gives the function the PTX directives for the kernel's block, launch bounds and cluster.
void set_directives(llvm::Function& function, const manifest::Kernel& kernel);

void embed_manifest(llvm::Module& module, const manifest::Manifest& manifest);

}  // namespace oxide::lowering
