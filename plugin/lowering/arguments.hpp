// Finds the manifest's scalars and regions among the arguments of a flattened kernel.
#pragma once

#include <cstdint>
#include <optional>

namespace llvm {
class Function;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace oxide::manifest {
struct Kernel;
struct Scalar;
}  // namespace oxide::manifest

namespace oxide::lowering {

/// For a builder at the kernel's entry. Null if the argument is not held as an integer or in memory.
llvm::Value* load_scalar(llvm::IRBuilderBase& builder, llvm::Function& function, const manifest::Kernel& kernel,
                         const manifest::Scalar& scalar);

/// Gives each struct argument a local copy that SROA can split, so that its fields are read once, at the entry.
/// The back end then sees that a slice's pointer is global. The copy's pointers are labelled with their regions, and
/// its lengths are known to be small. A struct whose address matters stays as it is.
void expose_arguments(llvm::Function& function, const manifest::Kernel& kernel);

struct RegionLabel {
  /// The position in `Kernel::regions`.
  std::uint64_t number;
  std::uint64_t element_size;
};

/// For a slice's pointer or length, as `expose_arguments` read it.
std::optional<RegionLabel> region_of(const llvm::Value& field);

}  // namespace oxide::lowering
