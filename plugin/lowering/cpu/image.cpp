#include "lowering/cpu/image.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

/// Of the innermost array that starts the type, so that reports count a `SharedArray` in its elements.
Type* element_type(Type* type) {
  Type* element = type;
  for (Type* inner = type; inner->isArrayTy() || (inner->isStructTy() && inner->getStructNumElements() == 1);) {
    const bool is_array = inner->isArrayTy();
    inner = inner->getContainedType(0);
    if (is_array) element = inner;
  }
  return element;
}

class ImageWriter {
 public:
  ImageWriter(Module& module, Sites& sites) : module_(module), sites_(sites), builder_(module.getContext()) {}

  Constant* image(const Options& options, ArrayRef<LoweredKernel> kernels, const Variables& variables) {
    std::vector<Constant*> codes, read_only;
    for (const LoweredKernel& kernel : kernels) codes.push_back(code(kernel));
    if (options.sanitize)
      for (GlobalVariable* constant : variables.read_only())
        read_only.push_back(variable(*constant, ConstantExpr::getPtrToInt(constant, builder_.getInt64Ty())));
    // Not constant, so that zeros take no room in the file.
    Constant* initial = variables.initial_globals();
    auto* globals =
        new GlobalVariable(module_, initial->getType(), false, GlobalValue::PrivateLinkage, initial, "oxide.globals");
    return ConstantStruct::getAnon({number(abi::kImageVersion), number(options.sanitize),
                                    sites_.string(options.manifest), table(codes), table(variables.globals()),
                                    ConstantStruct::getAnon({globals, number(variables.globals().bytes)}),
                                    table(read_only)});
  }

 private:
  Constant* number(std::uint64_t value) { return builder_.getInt64(value); }
  Constant* or_null(Constant* pointer) { return pointer ? pointer : ConstantPointerNull::get(builder_.getPtrTy()); }

  Constant* table(ArrayRef<Constant*> rows) {
    return ConstantStruct::getAnon(
        {sites_.private_constant(ConstantStruct::getAnon(module_.getContext(), rows)), number(rows.size())});
  }

  Constant* table(const Layout& layout) {
    std::vector<Constant*> rows;
    for (const auto& [global, offset] : layout.offsets) rows.push_back(variable(*global, number(offset)));
    return table(rows);
  }

  Constant* variable(const GlobalVariable& global, Constant* position) {
    const DataLayout& layout = module_.getDataLayout();
    const std::string name = demangle(global.getName());
    return ConstantStruct::getAnon(
        {sites_.string(global.getName()), sites_.string(name.substr(name.rfind(':') + 1)), position,
         number(layout.getTypeAllocSize(global.getValueType())),
         number(std::max<std::uint64_t>(layout.getTypeAllocSize(element_type(global.getValueType())), 1))});
  }

  Constant* code(const LoweredKernel& kernel) {
    return ConstantStruct::getAnon({sites_.string(kernel.symbol),
                                    or_null(kernel.lacks.empty() ? nullptr : sites_.string(kernel.lacks)),
                                    or_null(kernel.run_thread), or_null(kernel.run_block), number(kernel.stack_bytes),
                                    number(alignTo(kernel.shared.bytes, abi::kMemoryAlignment)), table(kernel.shared)});
  }

  Module& module_;
  Sites& sites_;
  IRBuilder<> builder_;
};

}  // namespace

void define_image(Module& module, const Options& options, ArrayRef<LoweredKernel> kernels, const Variables& variables,
                  Sites& sites) {
  Constant* image = ImageWriter(module, sites).image(options, kernels, variables);
  new GlobalVariable(module, image->getType(), true, GlobalValue::ExternalLinkage, image, options.image_symbol);
}

}  // namespace oxide::lowering::cpu
