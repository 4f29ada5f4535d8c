// The typestate rule's diagnostics. Each cause is reported once.
#pragma once

#include <set>

#include "rules/diagnostic.hpp"
#include "rules/typestate/state.hpp"

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace oxide::rules::typestate {

class Messages {
 public:
  Messages(const clang::FunctionDecl& function, Diagnostics& found) : function_(function), found_(found) {}

  void use_after_consume(clang::SourceRange use, const Object& object, const Event& consumption, bool is_direct);
  void leak(clang::SourceLocation where, const Object& object, const Event& creation, std::string_view ending);
  void discarded(clang::SourceRange value, clang::QualType type);
  void copy(clang::SourceRange source, clang::QualType type);
  void unknown_element(clang::SourceRange use);
  void unknown_callee(clang::SourceRange argument);
  void second_claim(clang::SourceLocation where, const Object& storage, const Event& first);

 private:
  bool is_new(const Object& object, clang::SourceLocation cause) { return causes_.emplace(object, cause).second; }
  void add(clang::SourceRange range, std::string message, std::vector<Note> notes = {});

  const clang::FunctionDecl& function_;
  Diagnostics& found_;
  std::set<std::pair<Object, clang::SourceLocation>> causes_;
};

}  // namespace oxide::rules::typestate
