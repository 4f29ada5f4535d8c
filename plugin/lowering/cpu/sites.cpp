#include "lowering/cpu/sites.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

/// By the outermost namespace in the mangled name, or by the two underscores of CUDA's own functions.
bool is_library_function(const Function& function) {
  StringRef name = function.getName();
  if (!name.consume_front("_Z")) return name.starts_with("__");
  name = name.ltrim("ZNVKROL");
  return name.starts_with("5oxide") || name.starts_with("4cuda") || name.starts_with("St") ||
         name.starts_with("18cooperative_groups") || name.ltrim("0123456789").starts_with("__");
}

}  // namespace

Sites::Sites(Module& module) : module_(module) {
  for (const Function& function : module)
    if (function.getSubprogram() && is_library_function(function)) library_.insert(function.getSubprogram());
}

Constant* Sites::make(const abi::Site& site, const DILocation* location) {
  while (location && location->getInlinedAt() && is_library(location->getScope()->getSubprogram()))
    location = location->getInlinedAt();
  const auto word = [&](auto value) {
    return ConstantInt::get(Type::getInt32Ty(module_.getContext()), static_cast<std::uint32_t>(value));
  };
  return private_constant(
      ConstantStruct::getAnon({word(site.request), word(site.mode), word(site.scope), word(site.ordering),
                               word(location ? location->getLine() : 0), word(location ? location->getColumn() : 0),
                               string(location ? location->getFilename() : "?")}));
}

Constant* Sites::string(StringRef text) {
  Constant*& string = strings_[text];
  if (!string) string = private_constant(ConstantDataArray::getString(module_.getContext(), text));
  return string;
}

Constant* Sites::private_constant(Constant* value) {
  return new GlobalVariable(module_, value->getType(), true, GlobalValue::PrivateLinkage, value, "oxide.data");
}

}  // namespace oxide::lowering::cpu
