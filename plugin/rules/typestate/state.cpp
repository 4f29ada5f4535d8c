#include "rules/typestate/state.hpp"

#include <clang/AST/CanonicalType.h>
#include <clang/AST/DeclCXX.h>

#include <tuple>

#include "rules/diagnostic.hpp"

namespace oxide::rules::typestate {
namespace {

/// Keeps the set of objects finite where a loop walks a linked structure.
constexpr std::size_t kMaxPathSteps = 8;

auto root_key(const Object& object) { return std::tie(object.origin, object.variable, object.temporary, object.kind); }

bool join_events(Events& events, const Events& others) {
  const Events before = events;
  for (auto& [object, event] : events) {
    const auto other = others.find(object);
    event.is_certain &= other != others.end() && other->second.is_certain;
  }
  for (const auto& [object, event] : others) events.try_emplace(object, Event{event.where, false});
  return events != before;
}

}  // namespace

Object Object::of(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType().getNonReferenceType();
  const clang::VarDecl* first = variable.getCanonicalDecl();
  return {first->getLocation(), first, nullptr, Kind::Current, {}, type, type, variable.getName().str()};
}

Object Object::of(const clang::Expr& temporary) {
  const clang::QualType type = temporary.getType();
  return {.origin = temporary.getExprLoc(), .temporary = &temporary, .type = type, .outer_type = type};
}

Object Object::self(clang::QualType type) { return {.type = type, .outer_type = type, .name = "*this"}; }

Object Object::member(const clang::FieldDecl& field) const {
  Object result = part(reinterpret_cast<std::intptr_t>(&field), field.getType());
  if (!name.empty()) result.name = (is_self() && path.empty() ? "" : name + ".") + field.getName().str();
  return result;
}

Object Object::part(std::intptr_t step, clang::QualType part_type) const {
  Object result = *this;
  if (path.size() == kMaxPathSteps) return result;
  result.path.push_back(step);
  result.type = part_type;
  if (step == kPointee) result.outer_type = part_type;
  if (step >= 0 && type->isArrayType() && !name.empty()) result.name += "[" + std::to_string(step) + "]";
  return result;
}

Object Object::as(Kind new_kind) const {
  Object result = *this;
  result.kind = new_kind;
  return result;
}

Object Object::root() const { return {.origin = origin, .variable = variable, .temporary = temporary}; }

bool Object::has_step(Step step) const { return llvm::is_contained(path, step); }

bool Object::is_a(clang::QualType wanted) const {
  if (kind != Kind::Current) return false;
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const clang::CXXRecordDecl* base = wanted->getAsCXXRecordDecl();
  if (record && base && record->hasDefinition() && record->isDerivedFrom(base)) return true;
  return type->getCanonicalTypeUnqualified() == wanted->getCanonicalTypeUnqualified();
}

bool Object::contains(const Object& other) const { return path.size() <= other.path.size() && overlaps(other); }

bool Object::overlaps(const Object& other) const {
  if (root_key(*this) != root_key(other)) return false;
  const auto& longer = path.size() < other.path.size() ? other.path : path;
  const std::size_t common = std::min(path.size(), other.path.size());
  // What a pointer leads to is no part of the pointer.
  if (llvm::is_contained(llvm::drop_begin(longer, common), kPointee)) return false;
  return std::equal(path.begin(), path.begin() + common, other.path.begin(),
                    [](std::intptr_t left, std::intptr_t right) {
                      return left == right || left == kAnyElement || right == kAnyElement;
                    });
}

std::string Object::in_words() const { return name.empty() ? "this " + quoted(type) : "'" + name + "'"; }

bool Object::operator==(const Object& other) const { return root_key(*this) == root_key(other) && path == other.path; }

bool Object::operator<(const Object& other) const {
  return root_key(*this) != root_key(other) ? root_key(*this) < root_key(other) : path < other.path;
}

bool State::join(const State& other) {
  bool has_changed = join_events(consumed, other.consumed);
  has_changed |= join_events(owed, other.owed);
  has_changed |= join_events(claimed, other.claimed);
  for (const auto& [root, objects] : other.targets) {
    for (const Object& object : objects) has_changed |= targets[root].insert(object).second;
  }
  return has_changed;
}

void State::renew(const Object& object) {
  for (auto& [root, objects] : targets) {
    // A reference to the variable itself sees its new value.
    const clang::QualType type = root.variable ? root.variable->getType() : clang::QualType();
    const bool is_link = !type.isNull() && (type->isPointerType() || type->isReferenceType());
    const bool is_closure = !type.isNull() && type->isRecordType() && type->getAsCXXRecordDecl()->isLambda();
    Objects renewed;
    for (const Object& target : objects) {
      const auto* death = object.contains(target) ? find_overlap(consumed, target) : nullptr;
      const bool is_stale = death && !is_closure && !(is_link && target.is_a(type->getPointeeType()));
      if (is_stale) consumed.emplace(target.as(Object::Kind::Former), death->second);
      renewed.insert(is_stale ? target.as(Object::Kind::Former) : target);
    }
    objects = std::move(renewed);
  }
  std::erase_if(consumed, [&](const auto& entry) { return object.contains(entry.first); });
}

const Events::value_type* find_overlap(const Events& events, const Object& object) {
  const auto found = llvm::find_if(events, [&](const auto& entry) { return entry.first.overlaps(object); });
  return found == events.end() ? nullptr : &*found;
}

}  // namespace oxide::rules::typestate
