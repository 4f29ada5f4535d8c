#include "cpu/objects.hpp"

namespace oxide::cpu {
namespace {

Object object_at(Object::Kind kind, const Variable& variable, const std::byte* base) {
  const auto* start = reinterpret_cast<const std::byte*>(reinterpret_cast<std::uintptr_t>(base) + variable.position);
  return {kind, variable.name, {start, variable.bytes}, variable.element_bytes};
}

std::uintptr_t distance(const std::byte* from, const std::byte* to) {
  return reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
}

}  // namespace

bool Object::contains(std::span<const std::byte> range) const {
  return range.size() <= memory.size() && distance(memory.data(), range.data()) <= memory.size() - range.size();
}

std::string Object::describe(const std::byte* address) const {
  const auto offset = static_cast<std::int64_t>(distance(memory.data(), address));
  const auto size = static_cast<std::int64_t>(element_bytes);
  const std::int64_t index = offset / size - (offset % size < 0);
  return (size == 1 ? "byte " : "element ") + std::to_string(index) + " of '" + std::string(name) + "'";
}

Objects::Objects(const Image& image, const KernelCode& kernel, const Launch& launch, const std::byte* globals)
    : kernel_(kernel) {
  for (const Region& region : launch.regions)
    global_.push_back({region.writable ? Object::Kind::Global : Object::Kind::ReadOnly,
                       region.name,
                       {static_cast<const std::byte*>(region.data), region.bytes},
                       region.element_size});
  for (const Variable& variable : image.globals) global_.push_back(object_at(Object::Kind::Global, variable, globals));
  for (const Variable& variable : image.read_only)
    global_.push_back(object_at(Object::Kind::ReadOnly, variable, nullptr));
}

std::optional<Object> Objects::find(const Thread& thread, std::span<const std::byte> range) const {
  if (const Block* block = thread.block->cluster->owner(range.data())) {
    for (const Variable& variable : kernel_.shared)
      if (const Object object = object_at(Object::Kind::Shared, variable, block->shared.data()); object.contains(range))
        return object;
    const Object dynamic{Object::Kind::Shared, "dynamic shared memory",
                         block->shared.subspan(kernel_.static_shared_bytes), 1};
    return dynamic.contains(range) ? std::optional(dynamic) : std::nullopt;
  }
  for (const Object& object : global_)
    if (object.contains(range)) return object;
  const Object stack{Object::Kind::Local, "local memory", thread.fiber.stack(), 1};
  return stack.contains(range) ? std::optional(stack) : std::nullopt;
}

}  // namespace oxide::cpu
