#include "trial.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>

#include "cpu/shape.hpp"
#include "manifest/condition.hpp"

namespace oxide::test {
namespace {

constexpr std::int64_t kLongSlice = 1 << 20, kLargeSharedBytes = 1 << 15, kMaxThreads = 1 << 18, kMaxLength = 1LL << 28;
constexpr std::int64_t kMaxLoopBound = 1 << 12, kRandomWords = 1 << 10, kSliceAlignment = 256;

std::int64_t value_or(const Trial& trial, const std::string& name, std::int64_t otherwise) {
  const auto found = trial.values.find(name);
  return found == trial.values.end() ? otherwise : found->second;
}

void set_extents(Trial& trial, const std::string& name, const manifest::Extents& extents) {
  for (int axis = 0; axis < 3; ++axis) trial.values[name + "." + "xyz"[axis]] = extents[axis];
}

manifest::LaunchShape shape_of(const Trial& trial) {
  const auto extents = [&](const std::string& name) {
    manifest::Extents result;
    for (int axis = 0; axis < 3; ++axis) result[axis] = value_or(trial, name + "." + "xyz"[axis], 1);
    return result;
  };
  return {extents("gridDim"), extents("blockDim"), extents("clusterDim"),
          static_cast<std::uint32_t>(value_or(trial, "shared_mem_bytes", 0))};
}

std::int64_t length_of(const Trial& trial, const manifest::Region& region) {
  return value_or(trial, region.name + ".len()", kLongSlice);
}

std::int64_t misalignment_of(const Trial& trial, const manifest::Region& region) {
  return value_or(trial, region.name + ".data()", 0) % kSliceAlignment;
}

/// Descriptors are of ints in one dimension here, so their type ends in the box. The length is in bytes.
cpu::TensorMap tensor_map(const manifest::Kernel& kernel, const manifest::Region& region, std::byte* data,
                          std::uint64_t length) {
  const std::string& type = std::ranges::find(kernel.params, region.offset, &manifest::Param::offset)->type;
  const auto box = static_cast<std::uint32_t>(std::stoul(type.substr(type.rfind(',') + 1)));
  return {.data = data, .extents = {length / sizeof(int)}, .strides = {sizeof(int)}, .box = {box}, .rank = 1};
}

/// `starts` has an aligned address for each region.
std::vector<std::byte> pack(const manifest::Kernel& kernel, const Trial& trial, std::span<std::byte* const> starts) {
  std::vector<std::byte> packed(kernel.params.empty() ? 0 : kernel.params.back().offset + kernel.params.back().size);
  const auto put = [&](std::uint32_t offset, const auto& value, std::size_t size) {
    std::memcpy(&packed[offset], &value, size);
  };
  for (const manifest::Scalar& scalar : kernel.scalars)
    put(scalar.offset, value_or(trial, scalar.name, 0), scalar.size);
  for (std::size_t index = 0; index < kernel.regions.size(); ++index) {
    const manifest::Region& region = kernel.regions[index];
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(starts[index]) + misalignment_of(trial, region);
    if (region.length_offset) {
      put(region.offset, address, sizeof address);
      put(*region.length_offset, length_of(trial, region), sizeof(std::uint64_t));
    } else {
      put(region.offset, tensor_map(kernel, region, starts[index], length_of(trial, region)), sizeof(cpu::TensorMap));
    }
  }
  return packed;
}

Trial declared_shape(const manifest::Kernel& kernel) {
  Trial trial;
  if (kernel.contract.block) set_extents(trial, "blockDim", *kernel.contract.block);
  if (kernel.cluster) set_extents(trial, "clusterDim", *kernel.cluster);
  return trial;
}

}  // namespace

std::string Trial::describe() const {
  std::string text = random_input ? "random input" : "zero input";
  for (const auto& [name, value] : values)
    if (value != 1 || name.find("Dim.") == std::string::npos) text += ", " + name + " = " + std::to_string(value);
  return text;
}

Trial random_trial(const manifest::Kernel& kernel, std::mt19937_64& random) {
  const auto one_of = [&](std::initializer_list<std::int64_t> choices) {
    return choices.begin()[random() % choices.size()];
  };
  Trial trial = declared_shape(kernel);
  trial.random_input = random() % 2;
  auto& values = trial.values;
  values.try_emplace("blockDim.x", one_of({1, 2, 3, 8, 16, 32, 32, 33, 64, 64, 96, 128, 256}));
  values.try_emplace("clusterDim.x", one_of({1, 1, 2, 3}));
  values["gridDim.x"] = values["clusterDim.x"] * one_of({1, 2, 2, 3, 5});
  for (int axis = 1; axis < std::min(kernel.contract.rank, 3); ++axis) {
    values.try_emplace(std::string("blockDim.") + "xyz"[axis], one_of({1, 1, 2, 3, 8}));
    values[std::string("gridDim.") + "xyz"[axis]] = one_of({1, 2, 3});
  }
  values["shared_mem_bytes"] = one_of({kLargeSharedBytes, 4096, 4096, 1024, 100});
  // Kernels loop up to their signed parameters, and only compute with the unsigned ones.
  for (const manifest::Scalar& scalar : kernel.scalars)
    if (!scalar.name.ends_with("()"))
      values[scalar.name] = scalar.is_signed ? one_of({-3, -1, 0, 1, 2, 3, 4, 5, 7, 8, 12, 31, 33, 64, 100})
                                             : one_of({0, 1, 2, 5, 64, 0x7fffffff, 0x80000000, 0xffffffe1, 0xffffffff});
  for (const manifest::Region& region : kernel.regions) {
    values[region.name + ".len()"] = random() % 16 ? kLongSlice / 16 : one_of({0, 1, 100, 1000});
    if (region.length_offset && random() % 8 == 0) values[region.name + ".data()"] = region.element_alignment;
  }
  return trial;
}

Trial witness_trial(const manifest::Kernel& kernel, const std::vector<std::pair<std::string, std::int64_t>>& witness) {
  Trial trial = declared_shape(kernel);
  trial.values["shared_mem_bytes"] = kLargeSharedBytes;
  for (const auto& [name, value] : witness) trial.values[name] = value;
  trial.values.try_emplace("gridDim.x", value_or(trial, "clusterDim.x", 1));
  return trial;
}

bool is_small(const manifest::Kernel& kernel, const Trial& trial) {
  const manifest::LaunchShape shape = shape_of(trial);
  const std::uint64_t most = kernel.cooperative ? cpu::kMaxResidentThreads : kMaxThreads;
  return cpu::volume(shape.grid) <= most / std::max<std::uint64_t>(cpu::volume(shape.block), 1) &&
         shape.shared_mem_bytes <= kLongSlice &&
         std::ranges::all_of(kernel.regions,
                             [&](const auto& region) { return length_of(trial, region) <= kMaxLength; }) &&
         std::ranges::all_of(kernel.scalars, [&](const auto& scalar) {
           return !scalar.is_signed || std::abs(value_or(trial, scalar.name, 0)) <= kMaxLoopBound;
         });
}

bool is_admitted(const manifest::Kernel& kernel, const Trial& trial) {
  const manifest::Contract& contract = kernel.contract;
  const manifest::LaunchShape shape = shape_of(trial);
  const std::uint64_t threads = cpu::volume(shape.block);
  if (threads == 0 || threads > (kernel.launch_bounds ? kernel.launch_bounds->max_threads : 1024) ||
      contract.block.value_or(shape.block) != shape.block || kernel.cluster.value_or(shape.cluster) != shape.cluster)
    return false;
  for (int axis = 0; axis < 3; ++axis)
    if (shape.cluster[axis] == 0 || shape.grid[axis] % shape.cluster[axis] != 0 ||
        (axis >= contract.rank && shape.grid[axis] * shape.block[axis] != 1))
      return false;

  const std::vector<std::byte> packed = pack(kernel, trial, std::vector<std::byte*>(kernel.regions.size()));
  const auto holds = [&](const std::string& clause) {
    return manifest::Condition(clause, kernel.scalars).holds(packed.data(), shape);
  };
  return std::ranges::all_of(contract.expects, holds) &&
         std::ranges::all_of(contract.inferred, holds, &manifest::Clause::condition);
}

std::optional<cpu::Fault> run(const cpu::Image& image, const manifest::Kernel& kernel, const Trial& trial) {
  // Large blocks from calloc cost nothing until they are touched.
  std::vector<std::shared_ptr<void>> allocations;
  std::vector<std::byte*> starts;
  std::vector<cpu::Region> regions;
  std::minstd_rand random;
  for (const manifest::Region& region : kernel.regions) {
    const std::size_t bytes = length_of(trial, region) * region.element_size;
    std::size_t room = bytes + 2 * kSliceAlignment;
    void* memory = allocations.emplace_back(std::calloc(room, 1), std::free).get();
    starts.push_back(static_cast<std::byte*>(std::align(kSliceAlignment, bytes, memory, room)));
    std::byte* data = starts.back() + misalignment_of(trial, region);
    const bool writable = region.access == manifest::Access::Write;
    regions.push_back({region.name, data, bytes, region.element_size, writable});
    if (trial.random_input && !writable)
      for (std::size_t byte = 0; byte < std::min<std::size_t>(bytes, 4 * kRandomWords); byte += 4)
        data[byte] = std::byte(random() % 16);
  }

  const cpu::Module module(image);
  const cpu::KernelCode& code = *module.kernel(kernel.symbol);
  if (code.lacks) throw std::runtime_error(kernel.name + " needs " + code.lacks);
  const manifest::LaunchShape shape = shape_of(trial);
  const std::vector<std::byte> packed = pack(kernel, trial, starts);
  return module.run(code, {.grid = shape.grid,
                           .block = shape.block,
                           .cluster = shape.cluster,
                           .shared_bytes = shape.shared_mem_bytes,
                           .cooperative = kernel.cooperative,
                           .arguments = packed.data(),
                           .regions = regions,
                           .report_uninitialized = false});
}

bool breaks_promise(const cpu::Fault& fault) {
  using enum cpu::Fault::Kind;
  return fault.kind == Race || fault.kind == Divergence || fault.kind == OutOfBounds || fault.kind == Misaligned;
}

}  // namespace oxide::test
