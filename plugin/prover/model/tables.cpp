// Functions that are known in full, though no polynomial gives them: constant tables and reversed bits.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/GlobalVariable.h>

#include "prover/model/values.hpp"

namespace oxide::prover {
namespace {

using namespace llvm;

constexpr Int kMaxEntries = 4096;

}  // namespace

std::optional<Integer> Values::table_entry(const LoadInst& load, const Target& source) {
  const Object& object = kernel_.objects[source.object];
  const auto* table = dyn_cast_or_null<GlobalVariable>(object.value);
  if (!table || !table->isConstant() || !table->hasDefinitiveInitializer() || !object.size) return std::nullopt;
  const Int last = Int{*object.size} - Int{kernel_.layout().getTypeStoreSize(load.getType())};
  const bool is_fixed = source.offset.as_constant().has_value();
  const Int stride = is_fixed ? last + 1 : source.offset.content();
  if (last < 0 || last / stride > kMaxEntries) return std::nullopt;

  std::set<Int> values;
  size_t entries = 0;
  const Int first = source.offset.constant() - stride * floor_divide(source.offset.constant(), stride);
  for (Int offset = first; offset <= last; offset += stride, ++entries) {
    const auto* entry = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
        const_cast<Constant*>(table->getInitializer()), load.getType(), APInt(64, offset), kernel_.layout()));
    if (!entry) return std::nullopt;
    values.insert(is_read_as_signed(load) ? Int{entry->getSExtValue()} : Int{entry->getZExtValue()});
  }
  if (values.empty()) return std::nullopt;
  if (values.size() == 1) return with_range(*values.begin());
  return with_range(terms_.function(
      {.range = {*values.begin(), *values.rbegin()},
       .name = std::to_string(source.object) + "/" + to_string(first) + "/" + to_string(stride) + "/" + to_string(last),
       .operands = {source.offset},
       .condition = within(source.offset, {0, last}),
       .is_one_to_one = values.size() == entries}));
}

/// `reverse(x) >> (bits - k)` permutes the numbers below 2^k.
std::optional<Integer> Values::reversed_bits(const BinaryOperator& shift, const Polynomial& amount) {
  const auto* call = dyn_cast<CallBase>(shift.getOperand(0));
  if (!call || shift.getOpcode() != Instruction::LShr ||
      (call->getIntrinsicID() != Intrinsic::bitreverse &&
       !call->getCalledOperand()->getName().starts_with("__nv_brev")))
    return std::nullopt;
  const unsigned bits = shift.getType()->getIntegerBitWidth();
  // Where it can be, the very atom that `1 << k` is.
  const bool drops_bits = facts_.proves(site_of(shift), less(0, amount), Effort::Quick);
  const Polynomial count = terms_.two_to_the(Int{bits} - amount, drops_bits ? bits - 1 : bits);
  const Polynomial low = terms_.remainder(integer(*call->getArgOperand(0)).value, count);
  const Polynomial reversed = terms_.function({.range = {0, terms_.range(count).high - 1},
                                               .name = "reversed bits",
                                               .operands = {low, count},
                                               .is_one_to_one = true});
  terms_.define(reversed.atoms().front(), less(reversed, count));
  return with_range(reversed);
}

}  // namespace oxide::prover
