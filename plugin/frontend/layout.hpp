// Kernel arguments, constants and the user's types, as the device lays them out.
#pragma once

#include <string>

#include "manifest/model.hpp"

namespace clang {
class FunctionDecl;
class QualType;
class VarDecl;
}  // namespace clang

namespace oxide::rules {
struct Unit;
}  // namespace oxide::rules

namespace oxide::frontend {

/// Fills the model's parameters, and the scalars and regions inside them at any depth.
void describe_arguments(const clang::FunctionDecl& kernel, manifest::Kernel& model);

manifest::Constant describe_constant(const clang::VarDecl& variable, std::string symbol);

/// Adds each struct and enum of the user's that `type` names and the manifest lacks, inner ones first.
void describe_types(const rules::Unit& unit, clang::QualType type, manifest::Manifest& manifest);

}  // namespace oxide::frontend
