// Pointers as an object and an offset.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Support/SaveAndRestore.h>

#include "prover/model/values.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr size_t kMaxTargets = 8;

/// The generic space, for an object that has no other or whose space is unknown.
unsigned home_of(const Object& object) {
  if (const auto* global = dyn_cast_or_null<GlobalValue>(object.value)) return global->getAddressSpace();
  return object.kind == Object::Kind::Guarded ? NVPTXAS::ADDRESS_SPACE_SHARED
         : object.region                      ? NVPTXAS::ADDRESS_SPACE_GLOBAL
                                              : NVPTXAS::ADDRESS_SPACE_GENERIC;
}

/// Taken into an address space that its object is not in, a pointer leads somewhere else.
Pointer in_space(Pointer targets, unsigned space, const Objects& objects) {
  for (Target& target : targets) {
    if (space == 0 || (space == home_of(objects[target.object]) && !target.owner)) continue;
    target = {.when = target.when,
              .wrong_space = target.object == Objects::kUnknown ? target.wrong_space : std::optional(space)};
  }
  return targets;
}

}  // namespace

Pointer Values::pointer(const Value& value) {
  if (const auto known = pointers_.find(&value); known != pointers_.end()) return known->second;
  const SaveAndRestore deeper(depth_, depth_ + 1);
  Pointer result = depth_ > kMaxDepth ? Pointer{Target{}} : compute_pointer(value);
  if (result.empty() || result.size() > kMaxTargets) result = {Target{}};
  return pointers_[&value] = result;
}

std::optional<Int> Values::parameter_offset(const Value& pointer) {
  std::int64_t offset = 0;
  const auto* argument = dyn_cast<Argument>(GetPointerBaseWithConstantOffset(&pointer, offset, kernel_.layout()));
  if (!argument || !argument->hasByValAttr()) return std::nullopt;
  const manifest::Param& param = kernel_.task.kernel.params[argument->getArgNo()];
  return offset >= 0 && offset < param.size ? std::optional(param.offset + offset) : std::nullopt;
}

Pointer Values::compute_pointer(const Value& value) {
  if (const ObjectId object = kernel_.objects.of(value); object != Objects::kUnknown) return {Target{.object = object}};
  if (isa<ConstantPointerNull>(value)) return {Target{.is_null = true}};
  if (const auto* argument = dyn_cast<Argument>(&value)) {
    const std::uint32_t offset = kernel_.task.kernel.params[argument->getArgNo()].offset;
    if (argument->hasByValAttr()) return {Target{.object = Objects::kParameters, .offset = offset}};
    return {Target{.object = kernel_.objects.region_at(offset)}};
  }
  if (const auto* indexed = dyn_cast<GEPOperator>(&value)) return element(*indexed);
  if (const auto* cast = dyn_cast<AddrSpaceCastOperator>(&value))
    return in_space(pointer(*cast->getPointerOperand()), cast->getDestAddressSpace(), kernel_.objects);
  if (Operator::getOpcode(&value) == Instruction::IntToPtr)
    return from_integer(*cast<User>(value).getOperand(0), value.getType()->getPointerAddressSpace());
  if (const auto* read = dyn_cast<LoadInst>(&value)) {
    const auto offset = parameter_offset(*read->getPointerOperand());
    return {Target{.object = offset ? kernel_.objects.region_at(*offset) : Objects::kUnknown}};
  }
  if (const auto* phi = dyn_cast<PHINode>(&value)) {
    const Loop* loop = kernel_.control.loop(phi->getParent());
    if (loop && loop->getHeader() == phi->getParent()) return loop_pointer(*phi, *loop);
    return join<Pointer>(
        *phi, [&](const Value& in) { return pointer(in); }, [&](const auto&... cases) { return select(cases...); });
  }
  if (const auto* choice = dyn_cast<SelectInst>(&value)) {
    const Formula condition = truth(*choice->getCondition());
    const Pointer then = pointer(*choice->getTrueValue());
    return select(condition, then, pointer(*choice->getFalseValue()));
  }
  if (kernel_.operation(value).op != ir::Op::MapSharedRank) return {Target{}};
  const auto& map = cast<CallBase>(value);
  Pointer mapped = pointer(*map.getArgOperand(0));
  for (Target& target : mapped) {
    target.owner = exact(*map.getArgOperand(1), false, site_of(map)).value;
    if (!kernel_.objects[target.object].is_shared())
      target = {.when = target.when, .wrong_space = NVPTXAS::ADDRESS_SPACE_SHARED};
  }
  return mapped;
}

Pointer Values::element(const GEPOperator& element) {
  Pointer targets = pointer(*element.getPointerOperand());
  const unsigned bits = kernel_.layout().getIndexSizeInBits(element.getPointerAddressSpace());
  SmallMapVector<Value*, APInt, 4> indices;
  APInt constant(bits, 0);
  if (!element.collectOffset(kernel_.layout(), bits, indices, constant)) return {Target{}};
  Polynomial offset = constant.getSExtValue();
  for (const auto& [index, scale] : indices)
    offset = offset + offset_of_index(*index, site_of(element)) * scale.getSExtValue();
  for (Target& target : targets) {
    target.offset = terms_.with_digits_joined(target.offset + offset);
    target.is_null &= offset.is_zero();
  }
  return targets;
}

Pointer Values::select(const Formula& condition, const Pointer& then, const Pointer& otherwise) {
  const auto is_alike = [](const Target& a, const Target& b) {
    return a.object == b.object && a.owner == b.owner && a.is_null == b.is_null;
  };
  Pointer merged;
  for (const Target& target : then) {
    const auto other = find_if(otherwise, [&](const Target& candidate) { return is_alike(candidate, target); });
    Target& added = merged.emplace_back(target);
    added.when = (condition && target.when) || (!condition && (other != otherwise.end() ? other->when : false));
    if (other != otherwise.end()) added.offset = terms_.choice(condition, target.offset, other->offset);
  }
  for (const Target& target : otherwise) {
    if (any_of(then, [&](const Target& candidate) { return is_alike(candidate, target); })) continue;
    merged.emplace_back(target).when = !condition && target.when;
  }
  erase_if(merged, [](const Target& target) { return target.when.is_false(); });
  if (merged.size() == 1) merged.front().when = true;
  return merged;
}

/// `__isGlobal` and `__isShared`.
std::optional<Formula> Values::lies_in_space(const CallBase& test) {
  const StringRef name = test.getCalledOperand()->getName();
  if (name != "llvm.nvvm.isspacep.global" && name != "llvm.nvvm.isspacep.shared") return std::nullopt;
  std::vector<Formula> cases;
  for (const Target& target : pointer(*test.getArgOperand(0))) {
    const Object& object = kernel_.objects[target.object];
    if (target.owner || (home_of(object) == 0 && object.kind != Object::Kind::Local)) return std::nullopt;
    if (home_of(object) == (name.ends_with("global") ? NVPTXAS::ADDRESS_SPACE_GLOBAL : NVPTXAS::ADDRESS_SPACE_SHARED))
      cases.push_back(target.when);
  }
  return Formula::any(cases);
}

Integer Values::address(const Value& value) {
  const Pointer targets = pointer(value);
  const Target& target = targets.front();
  const Object& object = kernel_.objects[target.object];
  const bool in_shared_window = value.getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
  const bool is_known = object.is_global() || object.is_shared() || object.kind == Object::Kind::Local;
  if (targets.size() == 1 && is_known && !target.owner && (!in_shared_window || object.is_shared())) {
    return with_range(launch_.address(target.object, in_shared_window) + target.offset);
  }
  return with_range(Polynomial::of(terms_.add({.range = Interval::of_type(64, false)})));
}

/// An integer that is an object's address plus something points into that object.
Pointer Values::from_integer(const Value& address, unsigned space) {
  const Polynomial value = address.getType()->getIntegerBitWidth() < 64 ? exact(address, false, site_of(address)).value
                                                                        : integer(address).value;
  for (const Term& term : value.variable_terms()) {
    const auto object = launch_.object_at(term, space == NVPTXAS::ADDRESS_SPACE_SHARED);
    if (object)
      return in_space({Target{.object = *object, .offset = value - Polynomial(term.monomial, term.coefficient)}}, space,
                      kernel_.objects);
  }
  return {Target{.is_null = value.is_zero()}};
}

}  // namespace oxide::prover
