#include "lowering/cpu/uniform_rows.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

/// With at most 1024 threads in a row, a line of 32 bits or more then moves too little to wrap unnoticed.
constexpr std::int64_t kMaxStep = 1 << 16;
constexpr unsigned kMinBits = 32;

/// `first + step * index`, in wrapping arithmetic.
struct Line {
  Value* first;
  std::int64_t step;
};

class RowSpecializer {
 public:
  RowSpecializer(const Loop& loop, PHINode& index, Value& threads)
      : loop_(loop),
        index_(index),
        builder_(loop.getLoopPreheader()->getTerminator()),
        last_index_(builder_.CreateSub(&threads, ConstantInt::get(threads.getType(), 1))),
        is_uniform_(builder_.getTrue()) {}

  /// Gives the condition under which the loop still does what it did.
  Value* run() {
    for (BasicBlock* block : loop_.blocks())
      for (Instruction& instruction : make_early_inc_range(*block))
        if (auto* comparison = dyn_cast<ICmpInst>(&instruction); comparison && comparison->isRelational())
          hoist(*comparison);
    for (const auto& [value, line] : lines_)
      if (line && isa<ZExtInst, SExtInst>(value) && line->step != 0) {
        IRBuilder<> in_loop(cast<Instruction>(value)->getNextNode());
        value->replaceAllUsesWith(at(in_loop, *line, &index_));
      }
    return is_uniform_;
  }

 private:
  void require(Value* condition) { is_uniform_ = builder_.CreateAnd(is_uniform_, condition); }

  static Value* at(IRBuilder<>& builder, const Line& line, Value* index) {
    Type* type = line.first->getType();
    return builder.CreateAdd(
        line.first, builder.CreateMul(builder.CreateZExtOrTrunc(index, type), ConstantInt::getSigned(type, line.step)));
  }

  /// Gives the line's last value.
  Value* require_no_wrap(const Line& line, bool is_signed) {
    Value* last = at(builder_, line, last_index_);
    const CmpInst::Predicate order = line.step >= 0 ? CmpInst::ICMP_ULE : CmpInst::ICMP_UGE;
    require(builder_.CreateICmp(is_signed ? ICmpInst::getSignedPredicate(order) : order, line.first, last));
    return last;
  }

  void hoist(ICmpInst& comparison) {
    const std::optional<Line> left = line_of(comparison.getOperand(0)), right = line_of(comparison.getOperand(1));
    if (!left || !right) return;
    Value* left_last = require_no_wrap(*left, comparison.isSigned());
    Value* right_last = require_no_wrap(*right, comparison.isSigned());
    Value* result = builder_.CreateICmp(comparison.getPredicate(), left->first, right->first);
    require(builder_.CreateICmpEQ(result, builder_.CreateICmp(comparison.getPredicate(), left_last, right_last)));

    // The loop's own test is an equality, so this one leaves it only for a failing check.
    const auto* branch = dyn_cast<BranchInst>(comparison.getParent()->getTerminator());
    if (branch && loop_.isLoopExiting(branch->getParent()) && branch->getCondition() == &comparison) {
      Value* stays = builder_.getInt1(loop_.contains(branch->getSuccessor(0)));
      require(builder_.CreateICmpEQ(result, stays));
      result = stays;
    }
    comparison.replaceAllUsesWith(result);
  }

  std::optional<Line> line_of(Value* value) {
    if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() < kMinBits) return std::nullopt;
    if (loop_.isLoopInvariant(value)) return Line{builder_.CreateFreeze(value), 0};
    if (value == &index_) return Line{Constant::getNullValue(value->getType()), 1};
    if (const auto* known = lines_.find(value); known != lines_.end()) return known->second;
    std::optional<Line> line = derive(*cast<Instruction>(value));
    if (line && std::abs(line->step) > kMaxStep) line.reset();
    return lines_[value] = line;
  }

  std::optional<Line> derive(Instruction& instruction) {
    if (!isa<BinaryOperator, ZExtInst, SExtInst, TruncInst>(instruction)) return std::nullopt;
    const std::optional<Line> a = line_of(instruction.getOperand(0));
    if (!a) return std::nullopt;
    if (auto* conversion = dyn_cast<CastInst>(&instruction)) {
      if (!isa<TruncInst>(conversion)) require_no_wrap(*a, isa<SExtInst>(conversion));
      return Line{builder_.CreateCast(conversion->getOpcode(), a->first, conversion->getType()), a->step};
    }

    const std::optional<Line> b = line_of(instruction.getOperand(1));
    if (!b) return std::nullopt;
    if (instruction.getOpcode() == Instruction::Add)
      return Line{builder_.CreateAdd(a->first, b->first), a->step + b->step};
    if (instruction.getOpcode() == Instruction::Sub)
      return Line{builder_.CreateSub(a->first, b->first), a->step - b->step};
    using namespace PatternMatch;
    const APInt* factor = nullptr;
    if (!match(&instruction, m_c_Mul(m_Value(), m_APInt(factor))) || factor->abs().ugt(kMaxStep)) return std::nullopt;
    return Line{builder_.CreateMul(a->first, b->first), (a->step + b->step) * factor->getSExtValue()};
  }

  const Loop& loop_;
  PHINode& index_;
  IRBuilder<> builder_;
  Value* last_index_;
  Value* is_uniform_;
  MapVector<Value*, std::optional<Line>> lines_;
};

}  // namespace

void specialize_uniform_rows(Function& row) {
  const DominatorTree dominators(row);
  const LoopInfo loops(dominators);
  const SmallVector<Loop*, 4> all = loops.getLoopsInPreorder();
  PHINode* index = all.size() == 1 && all[0]->getLoopPreheader() ? all[0]->getCanonicalInductionVariable() : nullptr;
  if (!index) return;
  // The loop must be the row's own, and nothing before it may be done twice.
  const ICmpInst* test = all[0]->getLatchCmpInst();
  Value* threads = row.getArg(row.arg_size() - 1);
  if (!test || !test->isEquality() || !is_contained(test->operands(), threads)) return;
  for (const BasicBlock& block : row)
    if (dominators.dominates(&block, all[0]->getLoopPreheader()) &&
        any_of(block, [](const Instruction& instruction) { return instruction.mayWriteToMemory(); }))
      return;

  ValueToValueMapTy map;
  Function* general = CloneFunction(&row, map);
  general->addFnAttr(Attribute::NoInline);
  Value* is_uniform = RowSpecializer(*all[0], *index, *threads).run();
  Instruction* unreachable = SplitBlockAndInsertIfElse(is_uniform, all[0]->getLoopPreheader()->getTerminator(), true);
  IRBuilder<> builder(unreachable);
  builder.CreateCall(general, SmallVector<Value*>(make_pointer_range(row.args())));
  builder.CreateRetVoid();
  unreachable->eraseFromParent();
}

}  // namespace oxide::lowering::cpu
