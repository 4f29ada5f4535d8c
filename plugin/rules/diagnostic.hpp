// What a rule finds. Rules print nothing.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "rules/ids.hpp"

namespace clang {
class Decl;
class NamedDecl;
class QualType;
}  // namespace clang

namespace oxide::rules {

struct Note {
  clang::SourceLocation where;
  std::string message;
  /// Text to insert at `where`, if the note offers a fix.
  std::string insertion;
};

struct Diagnostic {
  Id id;
  /// The function or variable at fault. Every kernel that reaches it fails with it.
  const clang::Decl* owner = nullptr;
  clang::SourceLocation where;
  std::string message;
  std::vector<Note> notes;
  clang::SourceRange range;
  bool is_error = true;
  /// The launch that shows a fault.
  std::vector<std::pair<std::string, std::int64_t>> witness;
};

using Diagnostics = std::vector<Diagnostic>;

/// A name or a type in quotes, for a message.
std::string quoted(const clang::NamedDecl& declaration);
std::string quoted(clang::QualType type);

}  // namespace oxide::rules
