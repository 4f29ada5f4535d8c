// Takes tensors from PyTorch, JAX, CuPy and others. It needs DLPack's own header.
#pragma once

#include <dlpack/dlpack.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <oxide/host.hpp>
#include <string>
#include <type_traits>

namespace oxide {
namespace detail {

struct DlpackDeleter {
  void operator()(DLManagedTensor* tensor) const {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  }
};

template <class T>
constexpr DLDataTypeCode dlpack_code() {
  if constexpr (std::is_same_v<T, bf16>) {
    return kDLBfloat;
  } else if constexpr (std::is_same_v<T, f16> || std::is_floating_point_v<T>) {
    return kDLFloat;
  } else {
    static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool>, "view a tensor as integers or floats");
    return std::is_signed_v<T> ? kDLInt : kDLUInt;
  }
}

[[noreturn]] inline void refuse_tensor(const std::string& cause) {
  throw LaunchError("cannot view the tensor: " + cause);
}

inline bool can_reach(const Context& context, const DLDevice& device) {
  if (device.device_type == kDLCUDAHost || device.device_type == kDLCUDAManaged) return true;
  return context.is_gpu() ? device.device_type == kDLCUDA && device.device_id == context.ordinal()
                          : device.device_type == kDLCPU;
}

inline std::size_t contiguous_length(const DLTensor& tensor) {
  std::size_t length = 1;
  bool is_contiguous = true;
  for (int i = tensor.ndim - 1; i >= 0; --i) {
    const std::int64_t extent = tensor.shape[i];
    is_contiguous &= tensor.strides == nullptr || extent == 1 || static_cast<std::size_t>(tensor.strides[i]) == length;
    if (extent < 0 || __builtin_mul_overflow(length, extent, &length)) refuse_tensor("its shape is not valid");
  }
  if (!is_contiguous && length != 0) refuse_tensor("it is not contiguous in row-major order");
  return length;
}

}  // namespace detail

using DlpackTensor = std::unique_ptr<DLManagedTensor, detail::DlpackDeleter>;

/// All the elements of a contiguous tensor, which is released once the view and the work on it are gone. The
/// producer's own work on it must be ordered before the stream that uses the view.
template <class T>
DeviceView<T> from_dlpack(const Context& context, DlpackTensor owner) {
  if (!owner) detail::refuse_tensor("it is null");
  const DLTensor& tensor = owner->dl_tensor;
  const DLDataType type = tensor.dtype;
  if (type.code != detail::dlpack_code<std::remove_const_t<T>>() || type.bits != 8 * sizeof(T) || type.lanes != 1) {
    detail::refuse_tensor("it has another element type, of code " + std::to_string(type.code) + " and " +
                          std::to_string(type.bits) + " bits");
  }
  if (!detail::can_reach(context, tensor.device))
    detail::refuse_tensor("it is on another device than " + context.name());
  const std::size_t length = detail::contiguous_length(tensor);
  T* first = reinterpret_cast<T*>(static_cast<std::byte*>(tensor.data) + tensor.byte_offset);
  return DeviceView<T>::from_raw(context, first, length, std::move(owner));
}

}  // namespace oxide
