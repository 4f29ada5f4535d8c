// The pieces of memory that a kernel can reach. Two of them never overlap where either is written.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <map>

#include "prover/prover.hpp"

namespace llvm {
class Value;
}

namespace oxide::prover {

using ObjectId = unsigned;

struct Object {
  enum class Kind { Unknown, Region, Global, Shared, DynamicShared, Local, Parameters, Guarded };

  Kind kind = Kind::Unknown;
  std::string name;
  /// In bytes, where it is a constant.
  std::optional<std::uint64_t> size;
  std::uint64_t element_size = 1;
  std::uint64_t alignment = 1;
  bool may_be_written = true;
  /// False if nothing in this kernel, trusted or not, can write it.
  bool is_written = false;
  const manifest::Region* region = nullptr;
  const llvm::Value* value = nullptr;

  bool is_shared() const { return kind == Kind::Shared || kind == Kind::DynamicShared; }
  bool is_global() const { return kind == Kind::Region || kind == Kind::Global; }
};

class Objects {
 public:
  /// Whatever a pointer of unknown origin points to.
  static constexpr ObjectId kUnknown = 0;
  /// The packed arguments.
  static constexpr ObjectId kParameters = 1;

  explicit Objects(const Task& task);

  const Object& operator[](ObjectId id) const { return objects_[id]; }
  ObjectId size() const { return objects_.size(); }
  /// The object that a global, a local or a `Guarded` call stands for.
  ObjectId of(const llvm::Value& value) const { return by_value_.lookup(&value); }
  /// The region whose pointer, or descriptor, lies at this offset in the arguments.
  ObjectId region_at(std::int64_t offset) const;
  /// The objects that a pointer may come from, judging by its instructions alone.
  llvm::SmallVector<ObjectId> origins(const llvm::Value& pointer) const;

 private:
  void add(const llvm::Value& value);
  void find_writes();

  const Task& task_;
  std::vector<Object> objects_;
  llvm::DenseMap<const llvm::Value*, ObjectId> by_value_;
  std::map<std::int64_t, ObjectId> regions_;
  ObjectId dynamic_shared_ = kUnknown;
};

}  // namespace oxide::prover
