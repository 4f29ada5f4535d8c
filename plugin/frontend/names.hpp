// How the manifest spells the user's names, types and comments.
#pragma once

#include <string>

namespace clang {
class ASTContext;
class NamedDecl;
class QualType;
}  // namespace clang

namespace oxide::frontend {

/// With its namespaces and template arguments, as in `image::scale<float>`.
std::string entity_name(const clang::NamedDecl& declaration);

/// Fully qualified and without aliases, as host code can write it.
std::string type_name(clang::QualType type, const clang::ASTContext& context);

/// The text of its `///` comment, or of its template's.
std::string documentation(const clang::NamedDecl& declaration);

}  // namespace oxide::frontend
