#include "frontend/unsafe_regions.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

#include <set>

#include "attributes/marks.hpp"
#include "frontend/tree_edits.hpp"
#include "ir/flatten.hpp"

namespace oxide::frontend {
namespace {

using attributes::Mark;

// No label of the user's has a dot in its name.
constexpr llvm::StringLiteral kBegin = "oxide.unsafe.begin";
constexpr llvm::StringLiteral kEnd = "oxide.unsafe.end";

bool is_unsafe_local(const clang::Decl* declaration) {
  return llvm::isa<clang::VarDecl>(declaration) && attributes::has(*declaration, Mark::Unsafe);
}

class LabelMaker {
 public:
  explicit LabelMaker(const clang::FunctionDecl& function)
      : context_(function.getASTContext()), function_(const_cast<clang::FunctionDecl*>(&function)) {}

  clang::Stmt* enclose(clang::Stmt& region) const {
    const clang::SourceLocation where = region.getBeginLoc();
    return clang::CompoundStmt::Create(context_, {label(kBegin, where), &region, label(kEnd, where)}, {}, where, where);
  }

  /// A block would end the variables' scope early, so the labels go into the initialisers of two more variables.
  clang::DeclGroupRef enclose_locals(const clang::DeclStmt& region) const {
    llvm::SmallVector<clang::Decl*> group;
    for (clang::Decl* declaration : region.decls()) {
      if (is_unsafe_local(declaration)) group.push_back(labelled_variable(kBegin, declaration->getLocation()));
      group.push_back(declaration);
      if (is_unsafe_local(declaration)) group.push_back(labelled_variable(kEnd, declaration->getLocation()));
    }
    return clang::DeclGroupRef::Create(context_, group.data(), group.size());
  }

 private:
  clang::Stmt* label(llvm::StringRef name, clang::SourceLocation where) const {
    auto* declaration = clang::LabelDecl::Create(context_, function_, where, &context_.Idents.get(name));
    return new (context_) clang::LabelStmt(where, declaration, new (context_) clang::NullStmt(where));
  }

  /// `int unnamed = ({ name:; 0; })`
  clang::VarDecl* labelled_variable(llvm::StringRef name, clang::SourceLocation where) const {
    clang::Stmt* zero = clang::IntegerLiteral::Create(context_, llvm::APInt(32, 0), context_.IntTy, where);
    auto* block = clang::CompoundStmt::Create(context_, {label(name, where), zero}, {}, where, where);
    auto* variable =
        clang::VarDecl::Create(context_, function_, where, where, nullptr, context_.IntTy, nullptr, clang::SC_None);
    variable->setInit(new (context_) clang::StmtExpr(block, context_.IntTy, where, where, 0));
    return variable;
  }

  clang::ASTContext& context_;
  clang::FunctionDecl* function_;
};

}  // namespace

void label_regions(const clang::ValueDecl& code, TreeEdits& edits) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&code);
  if (!function) return;
  llvm::SetVector<clang::Stmt**> statements;
  llvm::SetVector<clang::DeclStmt*> declarations;
  // The last statement of `({ ... })` gives its value, and must stay last. It is then checked like safe code.
  llvm::SmallPtrSet<const clang::Stmt*, 4> results;
  rules::walk(code, [&](const clang::Stmt& visited, bool) {
    auto& statement = const_cast<clang::Stmt&>(visited);
    const auto* block = llvm::dyn_cast<clang::StmtExpr>(&statement);
    if (block && !block->getType()->isVoidType()) results.insert(block->getSubStmt()->body_back());
    auto* locals = llvm::dyn_cast<clang::DeclStmt>(&statement);
    if (locals && llvm::any_of(locals->decls(), is_unsafe_local)) declarations.insert(locals);
    for (clang::Stmt*& child : statement.children()) {
      if (child && attributes::find(*child, Mark::Unsafe) && !results.contains(child)) statements.insert(&child);
    }
  });

  const LabelMaker labels(*function);
  for (clang::Stmt** slot : statements) edits.replace(*slot, labels.enclose(**slot));
  for (clang::DeclStmt* locals : declarations) edits.regroup(*locals, labels.enclose_locals(*locals));
}

void mark_regions(llvm::Function& function, bool is_all_unsafe) {
  // Clang lays out blocks in the order of the source.
  int depth = is_all_unsafe ? 1 : 0;
  for (llvm::BasicBlock& block : function) {
    if (block.getName().starts_with(kBegin)) ++depth;
    if (block.getName().starts_with(kEnd)) --depth;
    if (depth > 0) llvm::for_each(block, ir::mark_trusted);
  }
}

std::vector<manifest::UnsafeRegion> list_regions(const rules::Unit& unit, const rules::Kernel& kernel) {
  std::set<std::pair<std::uint32_t, std::string>> found;
  const auto add = [&](const attributes::Written* written) {
    if (!written || unit.origins.is_library(written->getLocation())) return;
    found.emplace(unit.context.getSourceManager().getPresumedLineNumber(written->getLocation()),
                  attributes::text_argument(*written).value_or(""));
  };
  for (const rules::Reached& reached : kernel.reach) {
    add(attributes::find(*reached.code, Mark::Unsafe));
    rules::walk(*reached.code, [&](const clang::Stmt& statement, bool) {
      add(attributes::find(statement, Mark::Unsafe));
      if (const auto* locals = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
        for (const clang::Decl* local : locals->decls()) add(attributes::find(*local, Mark::Unsafe));
      }
    });
  }
  std::vector<manifest::UnsafeRegion> regions;
  regions.reserve(found.size());
  for (const auto& [line, reason] : found) regions.push_back({line, reason});
  return regions;
}

}  // namespace oxide::frontend
