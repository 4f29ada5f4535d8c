// What the typestate rule knows at one point of a function.
#pragma once

#include <clang/AST/TypeBase.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace clang {
class Expr;
class FieldDecl;
class VarDecl;
}  // namespace clang

namespace oxide::rules::typestate {

/// A variable, a temporary or `*this`, or a part of one.
struct Object {
  /// Steps of a path, besides array indices and the addresses of fields.
  enum Step : std::intptr_t { kAnyElement = -1, kPointee = -2, kContents = -3 };

  enum class Kind {
    Current,
    /// What a variable held before it got a new value. References into that stay dead.
    Former,
    /// Storage, as the claim on it that another object holds.
    Claimed,
  };

  /// Where the root is declared or made. It comes first, so that sets of objects have the same order in every run.
  clang::SourceLocation origin;
  /// The root is one of these, or else `*this`.
  const clang::VarDecl* variable = nullptr;
  const clang::Expr* temporary = nullptr;
  Kind kind = Kind::Current;
  std::vector<std::intptr_t> path;

  clang::QualType type;
  /// The type at the root, or after the last `kPointee`.
  clang::QualType outer_type;
  /// As the user would write it. A temporary has none.
  std::string name;

  static Object of(const clang::VarDecl& variable);
  static Object of(const clang::Expr& temporary);
  static Object self(clang::QualType type);

  Object member(const clang::FieldDecl& field) const;
  Object part(std::intptr_t step, clang::QualType part_type) const;
  Object as(Kind new_kind) const;
  Object root() const;

  bool is_self() const { return !variable && !temporary; }
  bool has_step(Step step) const;
  /// Whether it is an object of that type, or of one derived from it.
  bool is_a(clang::QualType wanted) const;
  bool contains(const Object& other) const;
  bool overlaps(const Object& other) const;
  std::string in_words() const;

  bool operator==(const Object& other) const;
  bool operator<(const Object& other) const;
};

using Objects = std::set<Object>;

struct Event {
  clang::SourceLocation where;
  /// Whether it happened on every path to here.
  bool is_certain = true;

  bool operator==(const Event&) const = default;
};

using Events = std::map<Object, Event>;

struct State {
  Events consumed;
  /// The `must_consume` objects that are alive, and where each was made.
  Events owed;
  /// The storage that is in use, and where it was claimed.
  Events claimed;
  /// For each root, what the references, pointers and claims in it may lead to.
  std::map<Object, Objects> targets;

  /// Merges in another path, and says whether that changed anything.
  bool join(const State& other);

  /// Gives the object a new life.
  void renew(const Object& object);
};

/// The event of an object that overlaps this one, if there is any.
const Events::value_type* find_overlap(const Events& events, const Object& object);

}  // namespace oxide::rules::typestate
