// Constant memory.
#pragma once

#include <oxide/device/markers.hpp>
#include <oxide/parameters.hpp>

namespace oxide {

/// Declare it at namespace scope. It is zero until the host sets it through the module, and kernels only read it.
template <class T>
class OXIDE_MARK("constant") Constant {
  static_assert(__is_trivially_copyable(T), "give Constant a trivially copyable type");

 public:
  Constant() = default;
  Constant(const Constant&) = delete;
  Constant& operator=(const Constant&) = delete;

  OXIDE_INLINE const T& get() const { return value_; }
  OXIDE_INLINE const T& operator*() const { return value_; }
  OXIDE_INLINE const T* operator->() const { return &value_; }

  static constexpr std::size_t len()
    requires(__is_array(T))
  {
    return __array_extent(T, 0);
  }
  OXIDE_INLINE const auto& operator[](std::size_t index) const
    requires(__is_array(T))
  {
    primitive::check_bounds(index, len());
    return value_[index];
  }

 private:
  T value_;
};

}  // namespace oxide
