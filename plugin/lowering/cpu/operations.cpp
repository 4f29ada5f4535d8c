#include "lowering/cpu/operations.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InlineAsm.h>

#include "ir/operations.hpp"
#include "lowering/cpu/assembly.hpp"
#include "lowering/cpu/entry.hpp"
#include "lowering/cpu/libm.hpp"

namespace oxide::lowering::cpu {

using namespace llvm;
using abi::Mode;
using abi::Request;
using ir::Op;

namespace {

static_assert(unsigned{abi::kCopyQueue} == ir::kCopyQueue && unsigned{abi::kBulkQueue} == ir::kBulkQueue);

/// The operations whose operands are those of their request.
constexpr std::pair<Op, Request> kRequests[] = {
    {Op::NamedBarrierSync, Request::NamedBarrierSync},
    {Op::NamedBarrierArrive, Request::NamedBarrierArrive},
    {Op::BlockBarrier, Request::BlockBarrier},
    {Op::ClusterSync, Request::ClusterSync},
    {Op::GridSync, Request::GridSync},
    {Op::WarpSync, Request::WarpSync},
    {Op::Shuffle, Request::Shuffle},
    {Op::Vote, Request::Vote},
    {Op::Match, Request::Match},
    {Op::ActiveMask, Request::ActiveMask},
    {Op::Converged, Request::Converged},
    {Op::AsyncCommit, Request::AsyncCommit},
    {Op::AsyncWait, Request::AsyncWait},
    {Op::MapSharedRank, Request::MapSharedRank},
    {Op::MbarrierInit, Request::MbarrierInit},
    {Op::MbarrierInval, Request::MbarrierInval},
    {Op::MbarrierArrive, Request::MbarrierArrive},
    {Op::MbarrierArriveExpectTx, Request::MbarrierArriveExpectTx},
    {Op::MbarrierArriveRemote, Request::MbarrierArriveRemote},
    {Op::MbarrierWait, Request::MbarrierWait},
    {Op::MbarrierWaitParity, Request::MbarrierWaitParity},
    {Op::TmaLoad, Request::TmaLoad},
    {Op::TmaStore, Request::TmaStore},
};

constexpr std::pair<ir::Variant, Mode> kModes[] = {
    {ir::Variant::None, Mode::None},  {ir::Variant::Index, Mode::Index},         {ir::Variant::Up, Mode::Up},
    {ir::Variant::Down, Mode::Down},  {ir::Variant::Butterfly, Mode::Butterfly}, {ir::Variant::All, Mode::All},
    {ir::Variant::Any, Mode::Any},    {ir::Variant::Uniform, Mode::Uniform},     {ir::Variant::Ballot, Mode::Ballot},
    {ir::Variant::Count, Mode::Count}};

template <class Key, class Mapped, std::size_t Count>
std::optional<Mapped> look_up(const std::pair<Key, Mapped> (&table)[Count], Key key) {
  for (const auto& entry : table)
    if (entry.first == key) return entry.second;
  return std::nullopt;
}

class CallLowering {
 public:
  CallLowering(Frame& frame, CallInst& call, bool sanitize)
      : builder_(frame, call), call_(call), operation_(ir::classify(call)), sanitize_(sanitize) {
    if (const Function* callee = call.getCalledFunction()) name_ = callee->getName();
  }

  void run() {
    if (Value* value = special_register()) return replace(call_, builder_.reinterpret(value, call_.getType()));
    if (Value* value = implement()) return replace(call_, value);
    if (call_.isInlineAsm() || name_.starts_with("llvm.nvvm.")) {
      if (!translate_assembly(builder_, call_)) lack();
    } else if (name_.empty() || !call_.getCalledFunction()->isDeclaration()) {
      hand_over_thread(builder_, call_);
    } else if (Value* value = call_libm(builder_, call_)) {
      replace(call_, value);
    } else if (!name_.starts_with("llvm.")) {
      lack();
    }
  }

 private:
  using State = abi::ThreadState;

  Value* argument(unsigned position) const { return call_.getArgOperand(position); }
  /// Stands for the result of a call that has none.
  Value* done() { return builder_.getTrue(); }

  void lack() {
    if (builder_.frame().lacks.empty()) builder_.frame().lacks = ir::describe(call_);
    replace(call_, call_.getType()->isVoidTy() ? nullptr : PoisonValue::get(call_.getType()));
  }

  Value* volume(std::size_t extents) {
    return builder_.CreateMul(builder_.CreateMul(builder_.state_word(extents, 0), builder_.state_word(extents, 1)),
                              builder_.state_word(extents, 2));
  }

  Value* special_register() {
    const unsigned axis = operation_.dimension;
    switch (operation_.op) {
      case Op::ThreadIndex:
        return builder_.frame().thread_index[axis];
      case Op::BlockIndex:
        return builder_.state_word(offsetof(State, block_index), axis);
      case Op::BlockSize:
        return builder_.state_word(offsetof(State, block_size), axis);
      case Op::GridSize:
        return builder_.state_word(offsetof(State, grid_size), axis);
      case Op::LaneIndex:
        return builder_.CreateAnd(builder_.flat_thread_index(), 31);
      case Op::ClusterRank:
        return builder_.state_word(offsetof(State, cluster_rank));
      case Op::ClusterSize:
        return volume(offsetof(State, cluster_size));
      case Op::DynamicSharedBytes:
        return builder_.state_word(offsetof(State, dynamic_shared_bytes));
      default:
        StringRef name = name_;
        return name.consume_front("llvm.nvvm.read.ptx.sreg.") ? other_register(name) : nullptr;
    }
  }

  /// The registers that the prover takes as arbitrary.
  Value* other_register(StringRef name) {
    if (name.starts_with("clock") || name.starts_with("globaltimer"))
      return builder_.CreateIntrinsic(Intrinsic::readcyclecounter, {});
    if (name == "warpid") return builder_.CreateLShr(builder_.flat_thread_index(), 5);
    if (name == "smid" || name == "nsmid") return builder_.getInt32(name == "nsmid");
    const auto [stem, letter] = name.rsplit('.');
    const std::size_t axis = StringRef("xyz").find(letter);
    if (letter.size() != 1 || axis == StringRef::npos) return nullptr;
    Value* extent = builder_.state_word(offsetof(State, cluster_size), axis);
    Value* block = builder_.state_word(offsetof(State, block_index), axis);
    if (stem == "cluster.ctaid") return builder_.CreateURem(block, extent);
    if (stem == "clusterid") return builder_.CreateUDiv(block, extent);
    if (stem == "nclusterid") return builder_.CreateUDiv(builder_.state_word(offsetof(State, grid_size), axis), extent);
    return stem == "cluster.nctaid" ? extent : nullptr;
  }

  Value* implement() {
    const Op op = operation_.op;
    if (op == Op::Guarded) return argument(0);
    const std::optional<Request> request = look_up(kRequests, op);
    if (ir::is_marker(op) && !(sanitize_ && request)) return done();
    if (request) return ask(*request, SmallVector<Value*>(call_.args()));
    if (name_ == "vprintf") return ask(Request::Print, {argument(0), argument(1)});
    if (name_ == "llvm.debugtrap") return done();

    switch (op) {
      case Op::CheckBounds:
        builder_.fail_if(builder_.CreateICmpUGE(argument(0), argument(1)), Request::FailBounds,
                         {argument(0), argument(1)});
        return done();
      case Op::Check:
        builder_.fail_if(builder_.CreateNot(argument(0)), Request::FailAssertion);
        return done();
      case Op::Trap:
        builder_.fail_if(builder_.getTrue(), name_.starts_with("__assert") ? Request::FailAssertion : Request::Trap);
        return done();
      case Op::BlockVote:
        return ask(Request::BlockBarrier, {argument(call_.arg_size() - 1)});
      case Op::WarpReduce:
        return reduce();
      case Op::CopyAsync: {
        Value* bytes = builder_.getInt32(operation_.bytes);
        return ask(Request::CopyAsync, {argument(0), argument(1), bytes, call_.arg_size() > 2 ? argument(2) : bytes});
      }
      case Op::CopyAsyncCommit:
      case Op::CopyAsyncWait:
      case Op::CopyAsyncWaitAll:
        if (sanitize_) order_copies(op);
        return done();
      default:
        return nullptr;
    }
  }

  void order_copies(Op op) {
    Value* queue = builder_.getInt32(abi::kCopyQueue);
    if (op != Op::CopyAsyncWait) ask(Request::AsyncCommit, {queue});
    if (op != Op::CopyAsyncCommit)
      ask(Request::AsyncWait, {queue, op == Op::CopyAsyncWait ? argument(0) : builder_.getInt32(0)});
  }

  Value* reduce() {
    const Mode mode = StringSwitch<Mode>(name_.rsplit('.').second)
                          .Case("add", Mode::Add)
                          .Case("min", Mode::Min)
                          .Case("max", Mode::Max)
                          .Case("umin", Mode::UnsignedMin)
                          .Case("umax", Mode::UnsignedMax)
                          .Case("and", Mode::And)
                          .Case("or", Mode::Or)
                          .Case("xor", Mode::Xor)
                          .Default(Mode::None);
    if (mode == Mode::None) return nullptr;
    return builder_.reinterpret(builder_.request({Request::WarpReduce, mode}, {argument(0), argument(1)}),
                                call_.getType());
  }

  Value* ask(Request request, ArrayRef<Value*> operands) {
    // A barrier in shared memory is an atomic object of the cluster.
    Value* result = builder_.request({request, *look_up(kModes, operation_.variant), abi::Scope::Cluster}, operands);
    Type* type = call_.getType();
    if (type->isVoidTy()) return result;
    if (!type->isStructTy()) return builder_.reinterpret(result, type);
    Value* flag = builder_.CreateIsNotNull(request == Request::Shuffle ? builder_.CreateLShr(result, 32) : result);
    Value* pair = builder_.CreateInsertValue(PoisonValue::get(type),
                                             builder_.reinterpret(result, type->getStructElementType(0)), 0);
    return builder_.CreateInsertValue(pair, flag, 1);
  }

  Builder builder_;
  CallInst& call_;
  ir::Operation operation_;
  bool sanitize_;
  StringRef name_;
};

}  // namespace

void lower_operations(Frame& frame, ArrayRef<CallInst*> calls, bool sanitize) {
  for (CallInst* call : calls) CallLowering(frame, *call, sanitize).run();
}

}  // namespace oxide::lowering::cpu
