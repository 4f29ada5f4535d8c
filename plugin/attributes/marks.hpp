// The attributes of `[[oxide::...]]`, and how they are found again in the syntax tree.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace clang {
class AnnotateTypeAttr;
class Attr;
class Decl;
class Stmt;
}  // namespace clang

namespace oxide::attributes {

enum class Mark {
  Kernel,
  Device,
  LaunchBounds,
  ClusterLaunch,
  Block,
  Cooperative,
  Convergent,
  Pure,
  Readonly,
  Unsafe,
  Consumes,
  MustConsume,
  Target,
  NeedsUnsafe,
  Claims,
};

/// What an attribute may stand on, as bits.
enum Subject : unsigned {
  kKernelFunction = 1 << 0,
  kFreeFunction = 1 << 1,
  kMethod = 1 << 2,
  kParameter = 1 << 3,
  kLocal = 1 << 4,
  kConstant = 1 << 5,
  kClass = 1 << 6,
  kStatement = 1 << 7,
};

enum class Arguments { None, Integers, Text };

struct MarkInfo {
  Mark mark;
  /// With its scope, as in `oxide::block`.
  std::string_view name;
  unsigned subjects;
  /// Completes "applies only to".
  std::string_view subjects_in_words;
  Arguments arguments = Arguments::None;
  unsigned max_arguments = 0;

  std::string_view unscoped_name() const { return name.substr(name.rfind(':') + 1); }
};

std::span<const MarkInfo> all_marks();
const MarkInfo& info(Mark mark);

/// Attributes are stored as written in Clang's `annotate_type`, which generates no code, survives precompiled headers
/// and is copied to instantiations with its arguments untouched.
using Written = clang::AnnotateTypeAttr;

/// Which of ours an attribute is, even if it was written without its scope.
const MarkInfo* recognize(const clang::Attr& attribute);

/// Looks at every declaration of the entity, and for a parameter at every declaration of its function.
const Written* find(const clang::Decl& declaration, Mark mark);
const Written* find(const clang::Stmt& statement, Mark mark);

inline bool has(const clang::Decl& declaration, Mark mark) { return find(declaration, mark) != nullptr; }

/// The argument of an attribute that takes one string.
std::optional<std::string_view> text_argument(const Written& attribute);

}  // namespace oxide::attributes
