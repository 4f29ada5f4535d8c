// The constants that tell the executor where a request comes from.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringMap.h>

#include "manifest/cpu_image.hpp"

namespace llvm {
class Constant;
class DILocation;
class DISubprogram;
class Module;
}  // namespace llvm

namespace oxide::lowering::cpu {

namespace abi = oxide::cpu;

class Sites {
 public:
  /// Needs the module before inlining, while the libraries' functions still have their names.
  explicit Sites(llvm::Module& module);

  bool is_library(const llvm::DISubprogram* subprogram) const { return library_.contains(subprogram); }

  /// An `abi::Site`, placed at the user's innermost line.
  llvm::Constant* make(const abi::Site& site, const llvm::DILocation* location);

  /// Null-terminated.
  llvm::Constant* string(llvm::StringRef text);
  llvm::Constant* private_constant(llvm::Constant* value);

 private:
  llvm::Module& module_;
  llvm::SmallPtrSet<const llvm::DISubprogram*, 32> library_;
  llvm::StringMap<llvm::Constant*> strings_;
};

}  // namespace oxide::lowering::cpu
