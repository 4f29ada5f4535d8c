// What the compiler knows about a module's kernels, and what the launcher must check.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace oxide::manifest {

inline constexpr int kFormat = 1;

using Extents = std::array<std::uint32_t, 3>;

enum class Access { Read, Write };
enum class ParamKind { Value, Slice, DisjointSlice, View, Tma };
enum class Verdict { Proved, Trusted, Unproven, Fault };

/// All offsets count from the start of the kernel's packed arguments, in the device's layout.
struct Param {
  std::string name;
  ParamKind kind = ParamKind::Value;
  /// The fully qualified type of a value, or the element type of anything else.
  std::string type;
  std::optional<Access> access;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;
};

/// An integer among the arguments that a contract may name: `n`, `shape.width`, `a.len()`, or the address `a.data()`.
struct Scalar {
  std::string name;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  bool is_signed = false;
};

/// Device memory that the arguments hand to the kernel, at any depth: a slice, or the tensor of a TMA descriptor.
/// The launcher refuses a written region that overlaps another, and one that is not aligned to its elements.
struct Region {
  std::string name;
  Access access = Access::Read;
  /// Where its pointer, or its descriptor, lies.
  std::uint32_t offset = 0;
  /// Where its 64-bit count of elements lies. Descriptors, and the raw pointers of plain CUDA, have none.
  std::optional<std::uint32_t> length_offset;
  std::uint32_t element_size = 1;
  std::uint32_t element_alignment = 1;
  /// The extents that each copy through a descriptor moves. For the prover alone, and not stored.
  std::vector<std::uint32_t> box;
};

struct Clause {
  /// In the grammar of expression.hpp.
  std::string condition;
  /// Completes "... is required, because".
  std::string reason;
};

struct Contract {
  /// Block and grid have extent 1 in every later dimension.
  int rank = 3;
  std::optional<Extents> block;
  /// The user's `oxide::expects`, in the grammar of expression.hpp.
  std::vector<std::string> expects;
  /// All else that the proof assumed.
  std::vector<Clause> inferred;
};

struct LaunchBounds {
  std::uint32_t max_threads = 0;
  std::optional<std::uint32_t> min_blocks;
};

struct UnsafeRegion {
  std::uint32_t line = 0;
  std::string reason;
};

struct Kernel {
  std::string name;
  std::string symbol;
  std::string doc;
  std::vector<Param> params;
  std::vector<Scalar> scalars;
  std::vector<Region> regions;
  std::optional<LaunchBounds> launch_bounds;
  std::optional<Extents> cluster;
  bool cooperative = false;
  /// Whether it may write a device global, so that the launcher orders it with the module's other launches.
  bool writes_globals = false;
  /// The proof let signed arithmetic wrap, so the code must wrap too. For lowering alone, and not stored.
  bool may_overflow = false;
  Contract contract;
  Verdict verdict = Verdict::Unproven;
  std::vector<UnsafeRegion> unsafe;
  /// How many bounds checks the machine code still makes, once there is machine code.
  std::optional<std::uint32_t> remaining_checks;
};

struct Field {
  std::string name;
  /// From the start of its struct.
  std::uint32_t offset = 0;
};

/// A struct or enum of the user's that a parameter or a constant names, as the device lays it out.
struct Type {
  /// Fully qualified.
  std::string name;
  /// The plain header that defines it, by the path under which the compiler opened it.
  std::string header;
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;
  /// Its own public members, other than bit-fields.
  std::vector<Field> fields;
};

/// A variable in constant memory, which the host may set.
struct Constant {
  std::string name;
  std::string symbol;
  std::string doc;
  /// The fully qualified type of the value, or of an array's elements.
  std::string type;
  /// How many elements an array has.
  std::optional<std::uint32_t> count;
  /// Of the whole variable.
  std::uint32_t size = 0;
};

struct Manifest {
  std::vector<Kernel> kernels;
  std::vector<Type> types;
  std::vector<Constant> constants;
};

}  // namespace oxide::manifest
