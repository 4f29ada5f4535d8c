// What the attributes say about a type. No class is known by name.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "rules/typestate/state.hpp"

namespace oxide::rules {
struct Unit;
}  // namespace oxide::rules

namespace oxide::rules::typestate {

class Types {
 public:
  explicit Types(const Unit& unit);

  /// Whether objects of the type, or parts of them, can be consumed. They cannot be copied.
  bool is_tracked(clang::QualType type) const;

  /// Whether there is still something to do to an object of the type, so that it keeps the storage that it claimed.
  bool is_unfinished(clang::QualType type) const;

  /// The parts of an object that must be consumed. With `parts_only`, the object itself does not count.
  Objects obligations(const Object& object, bool parts_only = false) const;

 private:
  struct Facts {
    bool must_consume = false;
    bool has_consuming_method = false;
    /// As by its move constructor.
    bool is_consumed_as_argument = false;
  };

  Facts facts(clang::QualType type) const;

  const Unit& unit_;
  /// The user's classes that some function of the user's consumes.
  llvm::DenseSet<const clang::CXXRecordDecl*> consumed_by_functions_;
  mutable llvm::DenseMap<const clang::CXXRecordDecl*, Facts> facts_;
};

/// The type that a parameter of this type hands over.
clang::QualType referent(clang::QualType type);

}  // namespace oxide::rules::typestate
