// Carries `unsafe` regions from the syntax tree into the IR and the manifest.
#pragma once

#include <clang/AST/DeclGroup.h>
#include <llvm/ADT/MapVector.h>

#include <vector>

#include "rules/unit.hpp"

namespace clang {
class DeclStmt;
}  // namespace clang

namespace llvm {
class Function;
}  // namespace llvm

namespace oxide::frontend {

/// While it lives, each region in the added code stands between two labels. Source locations would not do, since all
/// that a macro expands to shares one. Labels become basic blocks, even where a region is left by a jump.
class RegionLabels {
 public:
  RegionLabels() = default;
  RegionLabels(const RegionLabels&) = delete;
  RegionLabels& operator=(const RegionLabels&) = delete;
  ~RegionLabels();

  /// Once for each piece of code.
  void add(const clang::ValueDecl& code);

 private:
  llvm::MapVector<clang::Stmt**, clang::Stmt*> statements_;
  llvm::MapVector<clang::DeclStmt*, clang::DeclGroupRef> declarations_;
};

/// Marks as trusted what lies between the labels, or with `is_all_unsafe` the whole function.
void mark_regions(llvm::Function& function, bool is_all_unsafe);

/// The regions that a kernel reaches outside the library, by line.
std::vector<manifest::UnsafeRegion> list_regions(const rules::Unit& unit, const rules::Kernel& kernel);

}  // namespace oxide::frontend
