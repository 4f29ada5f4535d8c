#include <clang/AST/ExprCXX.h>

#include "rules/rules.hpp"

namespace oxide::rules {

void check_launches(const Unit& unit, Diagnostics& found) {
  for (const clang::FunctionDecl* function : unit.functions) {
    walk(*function, [&](const clang::Stmt& statement, bool is_unsafe) {
      const auto* launch = llvm::dyn_cast<clang::CUDAKernelCallExpr>(&statement);
      const clang::FunctionDecl* kernel = launch && !is_unsafe ? named_kernel(launch->getCallee()) : nullptr;
      if (!kernel) return;
      found.push_back({.id = Id::Launch,
                       .owner = function,
                       .where = launch->getBeginLoc(),
                       .message = "'<<<>>>' does not check the contract of kernel " + quoted(*kernel) +
                                  "; launch it through its module or 'oxide::launch', or mark the statement "
                                  "[[oxide::unsafe(\"reason\")]]",
                       .range = launch->getCallee()->getSourceRange()});
    });
  }
}

}  // namespace oxide::rules
