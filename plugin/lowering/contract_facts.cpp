#include "lowering/contract_facts.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>
#include <map>

#include "ir/operations.hpp"
#include "lowering/arguments.hpp"
#include "lowering/special_registers.hpp"
#include "manifest/expression.hpp"
#include "manifest/model.hpp"

namespace oxide::lowering {

using namespace llvm;
using manifest::Expression;

namespace {

constexpr manifest::Extents kLargestBlock{1024, 1024, 64};
constexpr manifest::Extents kLargestGrid{0x7fff'ffff, 0xffff, 0xffff};

ConstantRange closed_range(std::uint32_t low, std::uint32_t high) { return {APInt(32, low), APInt(32, high) + 1}; }

std::optional<ConstantRange> range_of(const ir::Operation& operation, const manifest::Kernel& kernel) {
  const unsigned dimension = operation.dimension;
  const bool used = static_cast<int>(dimension) < kernel.contract.rank;
  const std::uint32_t blocks = used ? kLargestGrid[dimension] : 1;
  std::uint32_t threads = used ? kLargestBlock[dimension] : 1;
  if (kernel.launch_bounds) threads = std::min(threads, kernel.launch_bounds->max_threads);
  if (kernel.contract.block) threads = (*kernel.contract.block)[dimension];

  switch (operation.op) {
    case ir::Op::ThreadIndex:
      return closed_range(0, threads - 1);
    case ir::Op::BlockSize:
      return closed_range(kernel.contract.block ? threads : 1, threads);
    case ir::Op::BlockIndex:
      return closed_range(0, blocks - 1);
    case ir::Op::GridSize:
      return closed_range(1, blocks);
    default:
      return std::nullopt;
  }
}

/// Writes clauses in 64 bits, and only those that mean the same there as over the integers.
class ClauseWriter {
 public:
  ClauseWriter(Function& function, const manifest::Kernel& kernel)
      : builder_(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()), function_(function), kernel_(kernel) {}

  void assume(const Expression& clause) {
    if (clause.kind == Expression::Kind::And) {
      for (const Expression& operand : clause.operands) assume(operand);
      return;
    }
    const auto predicate = signed_predicate(clause.kind);
    if (!predicate) return;
    const auto left = write(clause.operands[0]);
    const auto right = write(clause.operands[1]);
    if (!left || !right) return;
    if (!left->may_be_negative && !right->may_be_negative) {
      builder_.CreateAssumption(
          builder_.CreateICmp(ICmpInst::getUnsignedPredicate(*predicate), left->value, right->value));
    } else if (!left->may_be_huge && !right->may_be_huge) {
      builder_.CreateAssumption(builder_.CreateICmp(*predicate, left->value, right->value));
    }
  }

 private:
  struct Integer {
    Value* value;
    bool may_be_negative = false;
    /// 2^63 or more.
    bool may_be_huge = false;
  };

  static std::optional<CmpInst::Predicate> signed_predicate(Expression::Kind kind) {
    using enum Expression::Kind;
    static const std::map<Expression::Kind, CmpInst::Predicate> kPredicates{
        {Less, CmpInst::ICMP_SLT},         {LessEqual, CmpInst::ICMP_SLE}, {Greater, CmpInst::ICMP_SGT},
        {GreaterEqual, CmpInst::ICMP_SGE}, {Equal, CmpInst::ICMP_EQ},      {NotEqual, CmpInst::ICMP_NE}};
    const auto found = kPredicates.find(kind);
    return found == kPredicates.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<Integer> write(const Expression& expression) {
    switch (expression.kind) {
      case Expression::Kind::Number:
        return Integer{.value = builder_.getInt64(expression.number), .may_be_huge = expression.number > INT64_MAX};
      case Expression::Kind::Name:
        return write_name(expression.name);
      case Expression::Kind::Remainder:
        return write_remainder(expression.operands[0], expression.operands[1]);
      default:
        return std::nullopt;
    }
  }

  /// Only by a power of two, which the optimiser can use.
  std::optional<Integer> write_remainder(const Expression& dividend, const Expression& divisor) {
    if (divisor.kind != Expression::Kind::Number || !isPowerOf2_64(divisor.number) || divisor.number > INT32_MAX) {
      return std::nullopt;
    }
    const auto left = write(dividend);
    if (!left) return std::nullopt;
    const auto opcode = left->may_be_negative ? Instruction::SRem : Instruction::URem;
    return Integer{builder_.CreateBinOp(opcode, left->value, builder_.getInt64(divisor.number)), left->may_be_negative};
  }

  std::optional<Integer> write_name(StringRef name) {
    const auto scalar = find_if(kernel_.scalars, [&](const auto& candidate) { return candidate.name == name; });
    if (scalar != kernel_.scalars.end()) {
      Value* value = load_scalar(builder_, function_, kernel_, *scalar);
      if (!value) return std::nullopt;
      return Integer{builder_.CreateIntCast(value, builder_.getInt64Ty(), scalar->is_signed), scalar->is_signed,
                     !scalar->is_signed && scalar->size == 8 && !name.ends_with(".len()")};
    }
    const auto [shape, axis] = name.split('.');
    if (shape != "blockDim" && shape != "gridDim") return std::nullopt;
    Value* extent = read_register(builder_, shape == "blockDim" ? ir::Op::BlockSize : ir::Op::GridSize, axis[0] - 'x');
    return Integer{builder_.CreateZExt(extent, builder_.getInt64Ty())};
  }

  IRBuilder<> builder_;
  Function& function_;
  const manifest::Kernel& kernel_;
};

}  // namespace

void apply_launch_shape(Function& function, const manifest::Kernel& kernel) {
  std::map<std::pair<ir::Op, unsigned>, Value*> values;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || !call->getType()->isIntegerTy(32)) continue;
    const ir::Operation operation = ir::classify(*call);
    const auto range = range_of(operation, kernel);
    if (!range) continue;

    Value*& value = values[{operation.op, operation.dimension}];
    if (const APInt* only = range->getSingleElement()) value = ConstantInt::get(call->getType(), *only);
    if (!value) {
      IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      CallInst* read = read_register(builder, operation.op, operation.dimension);
      read->addRangeRetAttr(*range);
      value = read;
    }
    call->replaceAllUsesWith(value);
    call->eraseFromParent();
  }
}

void assume_clauses(Function& function, const manifest::Kernel& kernel) {
  ClauseWriter writer(function, kernel);
  for (const std::string& condition : kernel.contract.expects) writer.assume(manifest::parse_expression(condition));
  for (const manifest::Clause& clause : kernel.contract.inferred) {
    writer.assume(manifest::parse_expression(clause.condition));
  }
}

}  // namespace oxide::lowering
