#include "frontend/source_map.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace oxide::frontend {
namespace {

/// The object that an expression writes, or else the expression itself if it is an access or a call.
const clang::Expr* subject_of(const clang::Stmt& statement) {
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&statement)) {
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  }
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&statement)) {
    return unary->isIncrementDecrementOp() ? unary->getSubExpr() : unary;
  }
  const auto* overloaded = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&statement);
  if (overloaded && overloaded->isAssignmentOp()) return overloaded->getArg(0);
  const bool is_subject = llvm::isa<clang::CallExpr, clang::ArraySubscriptExpr, clang::MemberExpr>(statement);
  return is_subject ? llvm::cast<clang::Expr>(&statement) : nullptr;
}

}  // namespace

SourceMap::SourceMap(const rules::Unit& unit, const std::vector<rules::Reached>& reach)
    : unit_(unit), root_(reach.front().code->getLocation()) {
  const clang::SourceManager& sources = unit.context.getSourceManager();
  const auto* root = llvm::dyn_cast<clang::FunctionDecl>(reach.front().code);
  if (root && !unit.origins.is_visible(root_) && root->getPointOfInstantiation().isValid()) {
    root_ = root->getPointOfInstantiation();
  }
  for (const rules::Reached& reached : reach) {
    if (!unit.origins.is_visible(reached.code->getLocation())) continue;
    // A kernel of the library's is best shown at the first of the user's code that it runs.
    if (!unit.origins.is_visible(root_)) root_ = reached.code->getLocation();
    rules::walk(*reached.code, [&](const clang::Stmt& statement, bool) {
      const clang::Expr* subject = subject_of(statement);
      if (!subject) return;
      const clang::PresumedLoc place =
          sources.getPresumedLoc(sources.getFileLoc(llvm::cast<clang::Expr>(statement).getExprLoc()));
      if (place.isInvalid()) return;
      subjects_.try_emplace({place.getFilename(), place.getLine(), place.getColumn()},
                            sources.getFileLoc(subject->getBeginLoc()), sources.getFileLoc(subject->getEndLoc()));
    });
  }
}

clang::SourceLocation SourceMap::translate(const llvm::DILocation& location) const {
  const clang::SourceManager& sources = unit_.context.getSourceManager();
  const clang::OptionalFileEntryRef file = sources.getFileManager().getOptionalFileRef(location.getFilename());
  if (!file || location.getLine() == 0) return {};
  return sources.translateFileLineCol(&file->getFileEntry(), location.getLine(), std::max(location.getColumn(), 1U));
}

std::vector<SourceSite> SourceMap::sites(const llvm::DILocation* location) const {
  std::vector<SourceSite> found;
  for (; location; location = location->getInlinedAt()) {
    const auto subject = subjects_.find({location->getFilename(), location->getLine(), location->getColumn()});
    const clang::SourceRange range = subject == subjects_.end() ? clang::SourceRange() : subject->second;
    const clang::SourceLocation where = range.isValid() ? range.getBegin() : translate(*location);
    if (unit_.origins.is_user(where))
      found.push_back({where, range, location->getScope()->getSubprogram()->getName().str()});
  }
  if (found.empty()) found.push_back({root_});
  return found;
}

}  // namespace oxide::frontend
