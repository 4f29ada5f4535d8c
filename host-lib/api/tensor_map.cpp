#include <bit>
#include <oxide/host/error.hpp>
#include <oxide/host/tensor_map.hpp>
#include <string>

#include "runtime/internals.hpp"
#include "runtime/runtime.hpp"

namespace oxide::detail {
namespace {

using std::to_string;

// The rules of cuTensorMapEncodeTiled. Those of the box are in the descriptor's type.
constexpr std::uint64_t kTensorAlignment = 16;
constexpr std::uint64_t kLargestExtent = std::uint64_t{1} << 32;
constexpr std::uint64_t kStrideLimit = std::uint64_t{1} << 40;

[[noreturn]] void refuse(const std::string& cause) { throw LaunchError("cannot make a TMA descriptor: " + cause); }

std::uint64_t saturating_product(std::uint64_t left, std::uint64_t right) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(left, right, &product) ? INT64_MAX : product;
}

std::uint64_t checked_stride(const TensorShape& shape, std::size_t dimension, std::uint64_t dense) {
  const std::size_t given = shape.strides[dimension - 1];
  const std::uint64_t stride = given == 0 ? dense : saturating_product(given, shape.element_size);
  const std::string subject = "dimension " + to_string(dimension) + " has a stride of " + to_string(stride) + " bytes";
  if (stride < dense) refuse(subject + ", less than the " + to_string(dense) + " that each step holds");
  if (stride % kTensorAlignment != 0) refuse(subject + ", which is not a multiple of 16: pad it");
  if (stride >= kStrideLimit) refuse(subject + ", which is not below 2^40");
  return stride;
}

cpu::TensorMap checked_tensor(std::byte* data, const TensorShape& shape) {
  if (!std::has_single_bit(shape.element_size) || shape.element_size > 8) {
    refuse("an element has " + to_string(shape.element_size) + " bytes, not 1, 2, 4 or 8");
  }
  if (reinterpret_cast<std::uintptr_t>(data) % kTensorAlignment != 0) refuse("the view is not aligned to 16 bytes");

  cpu::TensorMap tensor{
      .data = data, .rank = static_cast<std::uint32_t>(shape.box.size()), .swizzle_bytes = shape.swizzle_bytes};
  for (std::size_t i = 0; i < tensor.rank; ++i) {
    if (shape.extents[i] == 0 || shape.extents[i] > kLargestExtent) {
      refuse("dimension " + to_string(i) + " has extent " + to_string(shape.extents[i]) + ", not from 1 to 2^32");
    }
    tensor.extents[i] = shape.extents[i];
    tensor.box[i] = shape.box[i];
    tensor.strides[i] =
        i == 0 ? shape.element_size
               : checked_stride(shape, i, saturating_product(tensor.strides[i - 1], tensor.extents[i - 1]));
  }
  // The driver accepts such rows, but an H100's stores then write past their ends.
  if (const std::uint64_t row = tensor.extents[0] * shape.element_size;
      shape.is_writable && row % kTensorAlignment != 0) {
    refuse("stores write whole 16-byte pieces, and a row has " + to_string(row) +
           " bytes: count its padding in the first extent, or make the element type const");
  }
  return tensor;
}

/// From the first byte to the last.
std::uint64_t footprint(const cpu::TensorMap& tensor) {
  std::uint64_t bytes = tensor.strides[0];
  for (std::size_t i = 0; i < tensor.rank; ++i) bytes += saturating_product(tensor.strides[i], tensor.extents[i] - 1);
  return bytes;
}

class Descriptor {
 public:
  Descriptor(Memory memory, const cpu::TensorMap& tensor)
      : memory_(std::move(memory)),
        runtime_(*Internals::runtime(memory_.context())),
        bytes_(runtime_.backend().encode(tensor)) {
    const auto held = runtime_.lock();
    runtime_.addresses().add(bytes_, Internals::range(memory_));
  }
  ~Descriptor() {
    const auto held = runtime_.lock();
    runtime_.addresses().remove(bytes_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  const DescriptorBytes& bytes() const { return bytes_; }

 private:
  Memory memory_;
  Runtime& runtime_;
  DescriptorBytes bytes_;
};

}  // namespace

std::shared_ptr<const DescriptorBytes> describe_tensor(const Memory& memory, const TensorShape& shape) {
  const cpu::TensorMap tensor = checked_tensor(memory.data(), shape);
  const std::uint64_t bytes = footprint(tensor);
  if (bytes > memory.size()) {
    refuse("the tensor spans " + to_string(bytes) + " bytes, and the view has " + to_string(memory.size()));
  }
  const auto descriptor = std::make_shared<Descriptor>(memory.part(0, bytes, 1), tensor);
  return {descriptor, &descriptor->bytes()};
}

}  // namespace oxide::detail
