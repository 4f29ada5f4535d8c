// Runs kernels that were built for the CPU, one launch at a time on the calling thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "manifest/cpu_image.hpp"

namespace oxide::cpu {

/// The most threads that run side by side, and so the most in a cooperative launch.
inline constexpr std::uint32_t kMaxResidentThreads = 32'768;

/// Memory that the arguments hand to the kernel. Only the sanitizer reads these.
struct Region {
  std::string_view name;
  const void* data = nullptr;
  std::size_t bytes = 0;
  std::size_t element_size = 1;
  bool writable = false;
};

/// The caller has checked the contract: no extent is 0, and the cluster divides the grid.
struct Launch {
  std::array<std::uint32_t, 3> grid{1, 1, 1}, block{1, 1, 1}, cluster{1, 1, 1};
  std::uint32_t shared_bytes = 0;
  bool cooperative = false;
  /// In the device's layout, at any alignment.
  const void* arguments = nullptr;
  std::span<const Region> regions;
  /// Whether the sanitizer reports reads of shared memory that nothing has written.
  bool report_uninitialized = true;
};

/// What ended a launch early.
struct Fault {
  enum class Kind {
    // As on a GPU.
    Bounds,
    Assertion,
    Trap,
    Deadlock,
    /// An operation that a GPU would refuse, such as a wait on a barrier that was never initialised.
    Misuse,
    // Found by the sanitizer.
    Race,
    Divergence,
    OutOfBounds,
    Misaligned,
    Uninitialized,
  };

  Kind kind = Kind::Trap;
  /// The cause, with its threads and source lines. It does not name the kernel.
  std::string message;
  std::uint32_t line = 0;
  /// Of `Bounds`.
  std::uint64_t index = 0, length = 0;
};

/// One loaded copy of an image, with device globals of its own. Any number of threads may run its kernels.
class Module {
 public:
  /// Throws std::invalid_argument if the image is from a later release.
  explicit Module(const Image& image);

  /// Null if there is none. A kernel whose `lacks` is set must not be run.
  const KernelCode* kernel(std::string_view symbol) const;

  /// The bytes of a device or constant variable; empty if there is none.
  std::span<std::byte> global(std::string_view symbol) const;

  std::optional<Fault> run(const KernelCode& kernel, const Launch& launch) const;

 private:
  const Image* image_;
  std::shared_ptr<std::byte> globals_;
};

}  // namespace oxide::cpu
