#include "lowering/directives.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

#include "manifest/image.hpp"
#include "manifest/json.hpp"
#include "manifest/model.hpp"

namespace oxide::lowering {

using namespace llvm;

namespace {

std::string to_text(const manifest::Extents& extents) {
  return (Twine(extents[0]) + "," + Twine(extents[1]) + "," + Twine(extents[2])).str();
}

}  // namespace

void set_directives(Function& function, const manifest::Kernel& kernel) {
  if (const auto& bounds = kernel.launch_bounds) {
    function.addFnAttr("nvvm.maxntid", std::to_string(bounds->max_threads));
    if (bounds->min_blocks) function.addFnAttr("nvvm.minctasm", std::to_string(*bounds->min_blocks));
  }
  if (kernel.contract.block) {
    // ptxas refuses the two together.
    function.removeFnAttr("nvvm.maxntid");
    function.addFnAttr("nvvm.reqntid", to_text(*kernel.contract.block));
  }
  if (kernel.cluster) function.addFnAttr("nvvm.cluster_dim", to_text(*kernel.cluster));
}

void embed_manifest(Module& module, const manifest::Manifest& manifest) {
  Constant* text = ConstantDataArray::getString(module.getContext(), manifest::to_json(manifest));
  // Weak, so that files compiled with -fgpu-rdc still link.
  module.insertGlobalVariable(new GlobalVariable(text->getType(), true, GlobalValue::WeakAnyLinkage, text,
                                                 manifest::kManifestSymbol, GlobalValue::NotThreadLocal,
                                                 NVPTXAS::ADDRESS_SPACE_GLOBAL));
}

}  // namespace oxide::lowering
