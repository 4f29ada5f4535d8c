#include "rules/typestate/messages.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/FormatVariadic.h>

namespace oxide::rules::typestate {

void Messages::add(clang::SourceRange range, std::string message, std::vector<Note> notes) {
  found_.push_back({Id::Typestate, &function_, range.getBegin(), std::move(message), std::move(notes), range});
}

void Messages::use_after_consume(clang::SourceRange use, const Object& object, const Event& consumption,
                                 bool is_direct) {
  if (!is_new(object, consumption.where)) return;
  const clang::SourceManager& sources = function_.getASTContext().getSourceManager();
  const bool is_in_loop =
      !consumption.is_certain && !sources.isBeforeInTranslationUnit(consumption.where, use.getBegin());
  add(use,
      llvm::formatv(is_direct ? "{0} is used after it {1} consumed" : "this refers into {0}, which {1} consumed",
                    object.in_words(), consumption.is_certain ? "was" : "may have been"),
      {{consumption.where, is_in_loop               ? "consumed here, in an earlier turn of the loop"
                           : consumption.is_certain ? "consumed here"
                                                    : "consumed here, on some paths"}});
}

void Messages::leak(clang::SourceLocation where, const Object& object, const Event& creation, std::string_view ending) {
  if (!is_new(object, creation.where)) return;
  if (object.temporary) return discarded(creation.where, object.type);
  add(where,
      llvm::formatv("{0} must be consumed, but {1} {2}", object.in_words(),
                    creation.is_certain ? "is still alive when" : "on some paths is still alive when", ending),
      {{creation.where, "it comes to life here, as " + quoted(object.type)}});
}

void Messages::discarded(clang::SourceRange value, clang::QualType type) {
  add(value, "this " + quoted(type) + " must be consumed, but is thrown away");
}

void Messages::copy(clang::SourceRange source, clang::QualType type) {
  add(source, quoted(type) + " cannot be copied, since each copy could be consumed; take a reference, or mark the " +
                  "parameter [[oxide::consumes]]");
}

void Messages::unknown_element(clang::SourceRange use) {
  add(use, "cannot tell which element is consumed here; index the array with a constant");
}

void Messages::unknown_callee(clang::SourceRange argument) {
  add(argument, "cannot tell whether a call through a pointer consumes this; name the function, or pass a lambda");
}

void Messages::second_claim(clang::SourceLocation where, const Object& storage, const Event& first) {
  if (!is_new(storage, first.where)) return;
  add(where,
      llvm::formatv("{0} is claimed again while it {1} in use", storage.in_words(),
                    first.is_certain ? "is still" : "may still be"),
      {{first.where, first.where == where ? "claimed here before, and not given up" : "first claimed here"}});
}

}  // namespace oxide::rules::typestate
