#include "frontend/layout.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringSet.h>

#include "attributes/roles.hpp"
#include "frontend/names.hpp"
#include "manifest/condition.hpp"
#include "rules/unit.hpp"

namespace oxide::frontend {
namespace {

using attributes::Role;
using manifest::Access;

/// A longer array of plain values is data, which a contract does not name.
constexpr std::uint64_t kMaxNamedElements = 32;
constexpr std::uint32_t kAddressBytes = 8;

std::uint32_t size_of(clang::QualType type, const clang::ASTContext& context) {
  return type->isIncompleteType() || type->isFunctionType() ? 1 : context.getTypeSizeInChars(type).getQuantity();
}

std::uint32_t alignment_of(clang::QualType type, const clang::ASTContext& context) {
  return type->isIncompleteType() || type->isFunctionType() ? 1 : context.getTypeAlignInChars(type).getQuantity();
}

Access access_of(clang::QualType element) { return element.isConstQualified() ? Access::Read : Access::Write; }

/// The name of a member, or of the variable that a lambda captured in it.
std::string name_of(const clang::FieldDecl& field) {
  const auto& record = *llvm::cast<clang::CXXRecordDecl>(field.getParent());
  if (!record.isLambda()) return field.getNameAsString();
  const clang::LambdaCapture& capture = record.captures_begin()[field.getFieldIndex()];
  return capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString() : "this";
}

class ArgumentLayout {
 public:
  ArgumentLayout(const clang::ASTContext& context, manifest::Kernel& model) : context_(context), model_(model) {}

  void add(const clang::ParmVarDecl& parameter) {
    const clang::QualType type = parameter.getType();
    const std::string position = std::to_string(parameter.getFunctionScopeIndex());
    manifest::Param param{.name = claim(parameter.getName().empty() ? "arg" + position : parameter.getNameAsString()),
                          .type = type_name(type, context_),
                          .size = type->isReferenceType() ? kAddressBytes : size_of(type, context_),
                          .alignment = type->isReferenceType() ? kAddressBytes : alignment_of(type, context_)};
    param.offset = llvm::alignTo(end_, param.alignment);
    end_ = param.offset + param.size;
    if (const Role role = attributes::role_of(type); attributes::is_region(role)) describe_region(type, role, param);
    add_parts(type, param.name, param.offset);
    model_.params.push_back(std::move(param));
  }

 private:
  /// Packs, hidden members and the names of the launch itself would otherwise clash.
  std::string claim(const std::string& wanted) {
    std::string name = wanted;
    for (unsigned copy = 1;
         manifest::is_launch_name(name) || manifest::is_launch_name(name + ".x") || !names_.insert(name).second;
         ++copy) {
      name = wanted + "_" + std::to_string(copy);
    }
    return name;
  }

  void describe_region(clang::QualType type, Role role, manifest::Param& param) const {
    clang::QualType element = attributes::element_type(type);
    param.access = access_of(element);
    if (role == Role::View || role == Role::Tma) {
      param.kind = role == Role::View ? manifest::ParamKind::View : manifest::ParamKind::Tma;
      return;
    }
    param.kind = role == Role::Slice ? manifest::ParamKind::Slice : manifest::ParamKind::DisjointSlice;
    if (attributes::role_of(element) == Role::Atomic) element = attributes::element_type(element);
    param.type = type_name(element, context_);
  }

  /// A slice is a pointer and a length, and a view has its extents after them.
  void add_slice(clang::QualType type, const std::string& name, std::uint32_t offset) {
    const clang::QualType element = attributes::element_type(type);
    const std::uint32_t length_offset = offset + kAddressBytes;
    model_.regions.push_back(
        {name, access_of(element), offset, length_offset, size_of(element, context_), alignment_of(element, context_)});
    model_.scalars.push_back({name + ".data()", offset, kAddressBytes});
    model_.scalars.push_back({name + ".len()", length_offset, kAddressBytes});
    for (std::uint32_t axis = 0; (axis + 2) * kAddressBytes < size_of(type, context_); ++axis) {
      model_.scalars.push_back(
          {name + ".extent(" + std::to_string(axis) + ")", length_offset + (axis + 1) * kAddressBytes, kAddressBytes});
    }
  }

  void add_tensor(clang::QualType type, const std::string& name, std::uint32_t offset) {
    const clang::QualType element = attributes::element_type(type);
    manifest::Region region{name, access_of(element), offset, std::nullopt, size_of(element, context_)};
    const auto& arguments =
        llvm::cast<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs();
    for (const clang::TemplateArgument& extent : arguments[1].pack_elements())
      region.box.push_back(extent.getAsIntegral().getZExtValue());
    model_.regions.push_back(std::move(region));
  }

  void add_members(const clang::CXXRecordDecl& record, const std::string& name, std::uint32_t offset) {
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      if (base.isVirtual()) continue;
      add_parts(base.getType(), name,
                offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity());
    }
    for (const clang::FieldDecl* field : record.fields()) {
      if (field->isBitField()) continue;
      add_parts(field->getType(), field->isAnonymousStructOrUnion() ? name : claim(name + "." + name_of(*field)),
                offset + layout.getFieldOffset(field->getFieldIndex()) / 8);
    }
  }

  void add_elements(const clang::ConstantArrayType& array, const std::string& name, std::uint32_t offset) {
    const clang::QualType element = array.getElementType();
    const auto is_memory = [](clang::QualType part) {
      return part->isPointerType() || attributes::is_region(attributes::role_of(part));
    };
    if (context_.getConstantArrayElementCount(&array) > kMaxNamedElements &&
        !attributes::any_part(element, is_memory)) {
      return;
    }
    for (std::uint64_t index = 0; index < array.getZExtSize(); ++index) {
      const std::uint64_t place = offset + index * size_of(element, context_);
      if (place > rules::kMaxArgumentBytes) return;
      add_parts(element, name + "[" + std::to_string(index) + "]", place);
    }
  }

  void add_parts(clang::QualType type, const std::string& name, std::uint32_t offset) {
    const Role role = attributes::role_of(type);
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (role == Role::Tma) {
      add_tensor(type, name, offset);
    } else if (attributes::is_region(role)) {
      add_slice(type, name, offset);
    } else if (type->isPointerType() || type->isReferenceType()) {
      const clang::QualType element = type->getPointeeType();
      model_.regions.push_back({name, access_of(element), offset, std::nullopt, size_of(element, context_),
                                alignment_of(element, context_)});
    } else if (type->isIntegralOrEnumerationType() && size_of(type, context_) <= kAddressBytes) {
      model_.scalars.push_back({name, offset, size_of(type, context_), type->isSignedIntegerOrEnumerationType()});
    } else if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
      add_elements(*array, name, offset);
    } else if (record && !record->isUnion()) {
      add_members(*record->getDefinition(), name, offset);
    }
  }

  const clang::ASTContext& context_;
  manifest::Kernel& model_;
  llvm::StringSet<> names_;
  std::uint32_t end_ = 0;
};

class TypeLister {
 public:
  TypeLister(const rules::Unit& unit, manifest::Manifest& manifest) : unit_(unit), manifest_(manifest) {}

  void add(clang::QualType type) {
    type = clang::QualType(type->getBaseElementTypeUnsafe(), 0);
    const clang::TagDecl* tag = type->getAsTagDecl();
    if (!tag || !seen_.insert(tag).second) return;
    if (const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(tag)) {
      add_arguments(instance->getTemplateArgs().asArray());
    }
    if (type->isIncompleteType() || unit_.origins.is_library(tag->getLocation())) return;
    const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(tag);
    if (record) {
      for (const clang::CXXBaseSpecifier& base : record->bases()) add(base.getType());
      for (const clang::FieldDecl* field : record->fields()) add(field->getType());
    }
    if (is_nameable(*tag) && unit_.origins.is_visible(tag->getLocation())) describe(type, *tag, record);
  }

 private:
  static bool is_nameable(const clang::TagDecl& tag) {
    return tag.hasNameForLinkage() && tag.getAccess() != clang::AS_private && tag.getAccess() != clang::AS_protected &&
           !tag.getParentFunctionOrMethod();
  }

  void add_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    for (const clang::TemplateArgument& argument : arguments) {
      if (argument.getKind() == clang::TemplateArgument::Type) add(argument.getAsType());
      if (argument.getKind() == clang::TemplateArgument::Integral) add(argument.getIntegralType());
      if (argument.getKind() == clang::TemplateArgument::Pack) add_arguments(argument.pack_elements());
    }
  }

  void describe(clang::QualType type, const clang::TagDecl& tag, const clang::CXXRecordDecl* record) {
    const clang::ASTContext& context = unit_.context;
    const clang::SourceManager& sources = context.getSourceManager();
    manifest::Type described{type_name(type, context),
                             sources.getFilename(sources.getExpansionLoc(tag.getLocation())).str(),
                             size_of(type, context), alignment_of(type, context)};
    if (llvm::any_of(manifest_.types, [&](const manifest::Type& known) { return known.name == described.name; }))
      return;
    if (record) {
      for (const clang::FieldDecl* field : record->fields()) {
        if (field->getAccess() != clang::AS_public || field->isBitField() || field->getName().empty()) continue;
        described.fields.push_back(
            {field->getNameAsString(), static_cast<std::uint32_t>(context.getFieldOffset(field) / 8)});
      }
    }
    manifest_.types.push_back(std::move(described));
  }

  const rules::Unit& unit_;
  manifest::Manifest& manifest_;
  llvm::SmallPtrSet<const clang::TagDecl*, 8> seen_;
};

}  // namespace

void describe_arguments(const clang::FunctionDecl& kernel, manifest::Kernel& model) {
  ArgumentLayout layout(kernel.getASTContext(), model);
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) layout.add(*parameter);
}

manifest::Constant describe_constant(const clang::VarDecl& variable, std::string symbol) {
  const clang::ASTContext& context = variable.getASTContext();
  const clang::QualType value = attributes::element_type(variable.getType());
  const clang::ConstantArrayType* array = context.getAsConstantArrayType(value);
  return {.name = entity_name(variable),
          .symbol = std::move(symbol),
          .doc = documentation(variable),
          .type = type_name(context.getBaseElementType(value), context),
          .count = array ? std::optional<std::uint32_t>(context.getConstantArrayElementCount(array)) : std::nullopt,
          .size = size_of(value, context)};
}

void describe_types(const rules::Unit& unit, clang::QualType type, manifest::Manifest& manifest) {
  TypeLister(unit, manifest).add(type);
}

}  // namespace oxide::frontend
