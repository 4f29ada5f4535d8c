#include "prover/witness/memory.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/GlobalVariable.h>

#include <bit>
#include <cstring>

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr std::uint64_t kLargestTrackedStore = 1 << 16;

std::pair<std::uint64_t, unsigned> key(Address address, unsigned copy) {
  return {Address{address.object, address.offset & ~7}.encode(), copy};
}

}  // namespace

Cell Memory::first_value(Address address, Type& type, unsigned bytes) const {
  const Object& object = kernel_.objects[address.object];
  if (object.kind == Object::Kind::Parameters) {
    Cell value{0, address.offset >= 0 && address.offset + bytes <= static_cast<std::int64_t>(trial_.arguments.size())};
    if (value.is_known) std::memcpy(&value.bits, &trial_.arguments[address.offset], bytes);
    return value;
  }
  if (!object.is_global() || type.isPointerTy()) return {};
  if (const auto* global = dyn_cast_or_null<GlobalVariable>(object.value)) {
    // The host may have set a variable to anything, but what it starts with is one thing that it can hold.
    auto* contents = global->hasInitializer() ? const_cast<Constant*>(global->getInitializer()) : nullptr;
    if (contents && !contents->isNullValue()) {
      const auto* value = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
          contents, Type::getIntNTy(type.getContext(), 8 * bytes), APInt(64, address.offset, true), kernel_.layout()));
      return value ? Cell{value->getZExtValue(), true} : Cell{};
    }
    if (!object.may_be_written) return {0, global->isConstant() && !global->isExternallyInitialized()};
  }
  if (trial_.fill == Fill::Zeros) return {0, true};
  const std::uint64_t element = address.offset / bytes + 1;
  if (type.isFloatTy()) return {std::bit_cast<std::uint32_t>(1e5F * static_cast<float>(element)), true};
  if (type.isDoubleTy()) return {std::bit_cast<std::uint64_t>(1e5 * static_cast<double>(element)), true};
  constexpr std::uint64_t kOddStride = 65'537;
  return {element * kOddStride & maskTrailingOnes<std::uint64_t>(std::min(8 * bytes, 31U)), type.isIntegerTy()};
}

Cell Memory::load(Address address, unsigned copy, Type& type) {
  const std::uint64_t bytes = kernel_.layout().getTypeStoreSize(&type);
  const unsigned shift = address.offset & 7;
  if (bytes == 0 || shift + bytes > 8 || type.isVectorTy() || type.isAggregateType() || is_lost_[address.object])
    return {};
  const unsigned mask = maskTrailingOnes<unsigned>(bytes) << shift;
  const Word word = words_.lookup(key(address, copy));
  if ((word.written & mask) != 0)
    return {word.bits >> 8 * shift & maskTrailingOnes<std::uint64_t>(8 * bytes), (word.known & mask) == mask};
  const Cell first = first_value(address, type, bytes);
  if (trial_.fill != Fill::Zeros && address.object != Objects::kParameters) store(address, copy, bytes, first);
  return first;
}

void Memory::store(Address address, unsigned copy, std::uint64_t bytes, Cell value) {
  if (bytes > kLargestTrackedStore) return lose(address.object);
  // Only zero is known to be the same in every byte of a longer store.
  if ((address.offset & 7) + bytes > 8) value.is_known &= value.bits == 0;
  while (bytes > 0) {
    const unsigned shift = address.offset & 7;
    const unsigned part = std::min<std::uint64_t>(bytes, 8 - shift);
    const std::uint8_t mask = maskTrailingOnes<unsigned>(part) << shift;
    const std::uint64_t field = maskTrailingOnes<std::uint64_t>(8 * part) << 8 * shift;
    Word& word = words_[key(address, copy)];
    word.bits = (word.bits & ~field) | (value.bits << 8 * shift & field);
    word.written |= mask;
    word.known = value.is_known ? word.known | mask : word.known & ~mask;
    address.offset += part;
    bytes -= part;
  }
}

void Memory::lose(ObjectId object) {
  for (ObjectId id = 0; id < is_lost_.size(); ++id) {
    if (id == object || (object == Objects::kUnknown && kernel_.objects[id].is_written)) is_lost_[id] = true;
  }
}

}  // namespace oxide::prover
