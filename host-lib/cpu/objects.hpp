// The objects that a kernel may access.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/executor.hpp"
#include "cpu/threads.hpp"

namespace oxide::cpu {

struct Object {
  enum class Kind { Local, ReadOnly, Global, Shared };

  Kind kind;
  std::string_view name;
  std::span<const std::byte> memory;
  std::size_t element_bytes;

  bool contains(std::span<const std::byte> range) const;

  /// "element 3 of 'tile'"; it may lie outside.
  std::string describe(const std::byte* address) const;
};

class Objects {
 public:
  Objects(const Image& image, const KernelCode& kernel, const Launch& launch, const std::byte* globals);

  /// An object that holds the whole range. An empty range may lie at the object's end.
  std::optional<Object> find(const Thread& thread, std::span<const std::byte> range) const;

 private:
  const KernelCode& kernel_;
  std::vector<Object> global_;
};

}  // namespace oxide::cpu
